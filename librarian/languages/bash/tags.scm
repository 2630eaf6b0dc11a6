((command name: (command_name) @_command) @import (#any-of? @_command "source" "." "load"))

(function_definition name: (_) @name body: (_) @body) @definition.function
((program (declaration_command "readonly" (variable_assignment name: (variable_name) @name)) @definition.constant))
(program (declaration_command (variable_assignment name: (variable_name) @name)) @definition.variable)
(program (variable_assignment name: (variable_name) @name) @definition.variable)

[
  (if_statement) (elif_clause) (for_statement) (c_style_for_statement) (while_statement) (case_item)
  (ternary_expression) "&&" "||"
] @branch
