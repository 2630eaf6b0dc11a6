((class_definition superclasses: (argument_list [(identifier) @_base (attribute attribute: (_) @_base)]) body: (_) @site)
  (#eq? @_base "BaseSettings") (#set! site "settings_class") (#set! category "pydantic"))
