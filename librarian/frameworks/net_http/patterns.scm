((keyed_element key: (_) @_key) @site (#any-of? @_key "Handler" "HandlerFunc") (#set! site "routing"))
