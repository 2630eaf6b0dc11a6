((variable_declaration . (identifier) @alias (builtin_function (builtin_identifier) @_name (arguments (string) @module)) .) @import
  (#eq? @_name "@import"))
((variable_declaration . (identifier) @alias
  (field_expression object: (builtin_function (builtin_identifier) @_name (arguments (string) @module)) member: (_) @name) .) @import
  (#eq? @_name "@import"))
((builtin_function (builtin_identifier) @_name (arguments (string) @module)) @import (#any-of? @_name "@import" "@cInclude"))

; A type is a constant whose value is a container.
(variable_declaration . (identifier) @name [(struct_declaration "{" @body) (union_declaration "{" @body) (opaque_declaration "{" @body)] .) @definition.struct
(variable_declaration . (identifier) @name [(enum_declaration "{" @body) (error_set_declaration "{" @body)] .) @definition.enum
; What a generic type's function returns.
((return_expression [(struct_declaration "{" @body) (union_declaration "{" @body)] @definition.struct) (#set! name "struct") (#set! anonymous))
(variable_declaration "const" . (identifier) @name) @definition.constant
(variable_declaration "var" . (identifier) @name) @definition.variable

(function_declaration name: (_) @name body: (_)? @body) @definition.function
((test_declaration [(string) (identifier)] @name (block) @body) @definition.function (#set! qualifier "test"))

(variable_declaration (enum_declaration (container_field name: (_) @name) @definition.constant))
(variable_declaration (error_set_declaration (identifier) @name @definition.constant))
(variable_declaration . (identifier) [
  (struct_declaration (container_field name: (_) @name) @definition.field)
  (union_declaration (container_field name: (_) @name) @definition.field)] .)
(return_expression (_ (container_field name: (_) @name) @definition.field))
(source_file (container_field name: (_) @name) @definition.variable)  ; A file is a struct too.

(block) @scope

[
  (if_statement) (if_expression) (for_statement) (for_expression) (while_statement) (while_expression) (switch_case)
  (catch_expression) "and" "or" "orelse"
] @branch
