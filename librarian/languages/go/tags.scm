(package_clause (package_identifier) @package)
(import_spec) @import

; Definitions

(function_declaration name: (_) @name result: (_)? @type body: (_)? @body) @definition.function
(method_declaration
  receiver: [
    (parameter_list . (parameter_declaration type: (_) @receiver))
    (parameter_list (comment) . (parameter_declaration type: (_) @receiver))
  ]
  name: (_) @name result: (_)? @type body: (_)? @body) @definition.method
(method_elem name: (_) @name result: (_)? @type) @definition.method

(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @definition.struct
(type_spec name: (_) @name type: (interface_type "{" @body)) @definition.interface
(type_spec name: (_) @name) @definition.type
(type_alias name: (_) @name type: (_) @type) @definition.type

; A defined type is not its underlying type, but has its fields and elements. An embedded type lends its methods.
(type_spec type: [(slice_type) (array_type) (map_type) (channel_type) (function_type) (generic_type) (qualified_type) (type_identifier)] @base)
(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base))))
(type_spec type: (interface_type (type_elem . (_) @base .)))

(type_spec type: (struct_type (field_declaration_list (field_declaration type: (_) @type) @names @definition.field)))
(const_spec name: (identifier) @name type: (_)? @type) @definition.constant
(var_spec type: (_) @type) @names @definition.variable
(var_spec !type value: (expression_list . (_) @value)) @names @definition.variable

; Scopes and what they bind

(func_literal result: (_)? @type) @scope.function
(function_type) @scope.function
[
  (block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
  (expression_case) (type_case) (default_case) (communication_case)
] @scope

(_ parameters: (parameter_list (parameter_declaration type: (_) @type) @names @parameter))
(_ parameters: (parameter_list (parameter_declaration !name type: (_) @type) @parameter))
(variadic_parameter_declaration name: (_)? @name type: (_) @type) @parameter.variadic
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @type) @names @local))
(_ result: (parameter_list (parameter_declaration type: (_) @type) @names @local))
(type_parameter_declaration type: (_) @type) @names @type_parameter

(short_var_declaration left: (_) @pattern right: (_) @value) @local
(receive_statement left: (_) @pattern right: (_) @value) @local
(range_clause left: (expression_list . (identifier) @name) right: (_) @_range) @local
((range_clause left: (expression_list . (_) . (identifier) @name) right: (_) @value) @local (#set! steps "element"))
(type_switch_statement alias: (expression_list (identifier) @name @local) value: (_) @value)
(type_switch_statement alias: (expression_list (identifier) @name) (type_case . type: (_) @type @narrowing . (statement_list) @body))
(type_switch_statement alias: (expression_list (identifier) @name) (type_case . type: (_) @type @narrowing . (comment) (statement_list) @body))

; Uses

(call_expression function: (index_expression operand: (_) @name)) @call
(call_expression function: [(identifier) (selector_expression) (parenthesized_expression) (call_expression)] @name) @call
(type_conversion_expression type: (generic_type type: (_) @name)) @call
[(identifier) (selector_expression)] @reference.value
[(type_identifier) (qualified_type)] @reference.type
(keyed_element key: (literal_element (identifier) @ignore))

[(if_statement) (for_statement) (expression_case) (type_case) (communication_case) "&&" "||"] @branch
