(namespace_definition name: (_) @package !body)
[
  (namespace_use_declaration)
  (require_expression) (require_once_expression) (include_expression) (include_once_expression)
] @import

; Definitions. A type may be stated in a doc comment, so members.py reads most of them.

(namespace_definition name: (_) @name body: (_) @body) @definition.namespace
[(class_declaration) (interface_declaration) (trait_declaration) (enum_declaration) (anonymous_class)] @read.types
[(function_definition) (method_declaration)] @read.functions
[(property_element) (property_promotion_parameter)] @read.fields
(assignment_expression left: (member_access_expression object: (variable_name) name: (name))) @read.fields
(const_declaration (const_element . (name) @name (_) @value)) @definition.constant
((enum_case name: (_) @name) @definition.constant (#set! holds_self))
((function_call_expression
  function: (name) @_define
  arguments: (arguments . (argument [(string . (string_content) @name .) (encapsed_string . (string_content) @name .)])))
  @definition.constant (#eq? @_define "define") (#set! global))

; Scopes and what they bind

(anonymous_function return_type: (_)? @type) @scope.function
(arrow_function return_type: (_)? @type) @scope.function
(arrow_function body: (_) @return)
(return_statement (_) @return)
(formal_parameters) @read.parameters

(assignment_expression left: (variable_name)) @read.locals
(augmented_assignment_expression left: (variable_name) @name operator: "??=" right: (_) @value) @local
(static_variable_declaration name: (_) @name) @local
(list_literal (variable_name) @name @local)
((foreach_statement . (_) @value . (variable_name) @name @local) (#set! steps "iterated"))
((foreach_statement . (_) @value . (pair (variable_name) @name @local .)) (#set! steps "iterated"))
(foreach_statement (pair . (variable_name) @name @local))
(catch_clause type: (_) @type name: (_) @name @local)
(if_statement
  condition: (parenthesized_expression
    (binary_expression left: (variable_name) @name operator: "instanceof" right: (_) @type) @narrowing)
  body: (_) @body)
(binary_expression
  left: (binary_expression left: (variable_name) @name operator: "instanceof" right: (_) @type) @narrowing
  operator: "&&" right: (_) @body)

; Uses

(function_call_expression function: (_) @name) @call
(member_call_expression name: (_) @name) @call
(nullsafe_member_call_expression name: (_) @name) @call
(scoped_call_expression name: (_) @name) @call
(object_creation_expression . [(name) (qualified_name) (relative_name) (variable_name)] @name) @call
(variable_name (name) @ignore)
(namespace_name (name) @ignore)
(argument name: (_) @ignore)
[
  (name) (qualified_name) (member_access_expression) (nullsafe_member_access_expression)
  (class_constant_access_expression) (scoped_property_access_expression)
] @reference.value
[(named_type) (base_clause) (class_interface_clause) (use_declaration)] @types

[
  (if_statement) (else_if_clause) (for_statement) (foreach_statement) (while_statement) (do_statement)
  (case_statement) (catch_clause) (conditional_expression) (match_conditional_expression) "&&" "||" "and" "or" "??"
] @branch
