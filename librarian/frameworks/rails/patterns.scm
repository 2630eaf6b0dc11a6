((class name: (_) @label body: (body_statement (method name: (_) @_name) @site))
  (#match? @label "(Job|Worker)$") (#eq? @_name "perform") (#set! site "task") (#set! category "class") (#set! operation "worker"))
((class name: (_) @label superclass: (_) @_base body: (body_statement (method name: (_) @_name) @site))
  (#not-match? @label "(Job|Worker)$") (#match? @_base "(Job|Worker|ActiveJob::Base)$") (#eq? @_name "perform")
  (#set! site "task") (#set! category "class") (#set! operation "worker"))
; A mailer's class answers to the names of its objects' methods.
((call receiver: [(constant) (scope_resolution)] @_mailer) @site @label
  (#match? @_mailer "Mailer$") (#set! site "rails_queued") (#set! operation "mail"))
; Many calls take a partial: `render`, Turbo's streams and broadcasts, and Jbuilder's.
((pair key: [(hash_key_symbol) (simple_symbol)] @_key value: (_) @part.partial) @site
  (#any-of? @_key "partial" ":partial") (#set! site "rails_render") (#set! operation "partial"))
