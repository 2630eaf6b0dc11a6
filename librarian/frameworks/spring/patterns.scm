((class_declaration
  interfaces: (super_interfaces (type_list (type_identifier) @_type))
  body: (class_body (method_declaration name: (_) @_name) @site))
  (#any-of? @_type "CommandLineRunner" "ApplicationRunner") (#eq? @_name "run")
  (#set! site "task") (#set! category "class") (#set! operation "worker"))
((method_declaration type: (type_identifier) @_type) @site
  (#any-of? @_type "CommandLineRunner" "ApplicationRunner")
  (#set! site "task") (#set! category "class") (#set! operation "worker"))
((method_declaration name: (_) @_name) @site
  (#eq? @_name "onApplicationEvent") (#set! site "event") (#set! category "spring") (#set! operation "receive"))
