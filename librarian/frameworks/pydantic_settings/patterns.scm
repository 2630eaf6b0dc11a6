((class_definition name: (_) @site superclasses: (argument_list [(identifier) @_base (attribute attribute: (_) @_base)]))
  (#eq? @_base "BaseSettings") (#set! site "settings_class") (#set! category "pydantic"))
