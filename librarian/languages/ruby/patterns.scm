([
  (if_modifier body: (call method: (identifier) @_raise) condition: (_) @label)
  (if condition: (_) @label consequence: (then . (call method: (identifier) @_raise)))
] @site (#eq? @_raise "raise") (#set! site "guard"))
((unless_modifier body: (call method: (identifier) @_raise) condition: (_) @label) @site (#eq? @_raise "raise") (#set! site "assert"))
((call !receiver method: (identifier) @_raise arguments: (argument_list . [(constant) @label (scope_resolution) @label (call receiver: (_) @label) (string)])) @site
  (#eq? @_raise "raise") (#set! site "raise"))
((rescue exceptions: (_)? @label variable: (exception_variable (_) @caught)? body: (_)? @body) @site (#set! site "handler"))

((superclass (_) @_base @site) (#any-of? @_base "ApplicationRecord" "ActiveRecord::Base") (#set! site "model") (#set! category "rails"))
((assignment left: (call) @_name right: (_) @part.name) @site (#eq? @_name "self.table_name") (#set! site "model") (#set! category "rails"))
((assignment left: (call) @_name right: (true)) @site (#eq? @_name "self.abstract_class") (#set! site "model") (#set! operation "abstract"))
((body_statement (identifier) @_name @site) (#eq? @_name "primary_abstract_class") (#set! site "model") (#set! operation "abstract"))

((class name: (_) @label body: (body_statement (method name: (_) @_name) @site))
  (#match? @label "(Job|Worker)$") (#eq? @_name "perform") (#set! site "task") (#set! category "class") (#set! operation "worker"))
((if condition: (binary left: (_) @_file) @_test) @site (#match? @_test "__FILE__") (#set! site "main"))
((subshell) @site (#set! site "io") (#set! category "process") (#set! operation "write"))
((subshell (interpolation)) @site (#set! site "danger") (#set! category "shell"))
