((call function: [(identifier) @_name (attribute attribute: (_) @_name)] arguments: (argument_list (keyword_argument name: (_) @label) @site))
  (#any-of? @_name "override_settings" "settings") (#match? @label "^[A-Z]") (#set! site "setting") (#set! operation "override"))
((call
  function: [(identifier) @_name (attribute attribute: (_) @_name)]
  arguments: (argument_list (keyword_argument name: (_) @label value: (tuple . (_) . (_) @part.default)) @site))
  (#eq? @_name "Env") (#set! site "setting") (#set! category "environment") (#set! operation "define"))
