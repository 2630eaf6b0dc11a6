([
  (if_modifier body: (call method: (identifier) @_raise) condition: (_) @label)
  (if condition: (_) @label consequence: (then . (call method: (identifier) @_raise)))
] @site (#eq? @_raise "raise") (#set! site "guard"))
((unless_modifier body: (call method: (identifier) @_raise) condition: (_) @label) @site (#eq? @_raise "raise") (#set! site "assert"))
((call !receiver method: (identifier) @_raise arguments: (argument_list . [(constant) @label (scope_resolution) @label (call receiver: (_) @label) (string)])) @site
  (#eq? @_raise "raise") (#set! site "raise"))
((rescue exceptions: (_)? @label variable: (exception_variable (_) @caught)? body: (_)? @body) @site (#set! site "handler"))

((if condition: (binary left: (_) @_file) @_test) @site (#match? @_test "__FILE__") (#set! site "main"))
((subshell) @site (#set! site "io") (#set! category "process") (#set! operation "write"))
((subshell (interpolation)) @site (#set! site "danger") (#set! category "shell"))

((call receiver: (constant) @_all arguments: (argument_list . (string) @part.name .) block: (block body: (_ . (_) @part.default .))) @site
  (#eq? @_all "ENV") (#set! site "setting") (#set! category "environment") (#set! operation "read"))
((assignment left: (call method: (_) @_name) right: (true)) @site (#eq? @_name "consider_all_requests_local") (#set! site "unsafe") (#set! category "debug on"))
((assignment left: (call method: (_) @_name) right: (false)) @site (#eq? @_name "allow_forgery_protection") (#set! site "unsafe") (#set! category "CSRF check off"))
