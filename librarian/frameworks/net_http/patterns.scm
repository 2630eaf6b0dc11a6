((literal_value (keyed_element key: (_) @_key value: (_) @part.name)) @shared
  (#any-of? @_key "Pattern" "Path") (#set! gives "path"))
((composite_literal body: (literal_value (keyed_element key: (_) @_key value: (_) @part.target)) @shared @site)
  (#any-of? @_key "Handler" "HandlerFunc") (#set! needs "path") (#set! site "route") (#set! category "net/http"))
((literal_element (literal_value (keyed_element key: (_) @_key value: (_) @part.target)) @shared @site)
  (#any-of? @_key "Handler" "HandlerFunc") (#set! needs "path") (#set! site "route") (#set! category "net/http"))
