(file_scoped_namespace_declaration name: (_) @package)
(namespace_declaration name: (_) @name body: (_) @body) @definition.namespace
(using_directive) @import

; Definitions

(class_declaration name: (_) @name body: (_)? @body) @definition.class
(record_declaration "struct" name: (_) @name body: (_)? @body) @definition.struct
(record_declaration name: (_) @name body: (_)? @body) @definition.class
(struct_declaration name: (_) @name body: (_)? @body) @definition.struct
(interface_declaration name: (_) @name body: (_)? @body) @definition.interface
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(delegate_declaration name: (_) @name) @definition.type @type
(base_list [(identifier) (generic_name) (qualified_name)] @base)
(primary_constructor_base_type type: (_) @base)

(method_declaration returns: (_) @type name: (_) @name body: (_)? @body) @definition.method
(local_function_statement type: (_) @type name: (_) @name body: (_)? @body) @definition.function
(constructor_declaration name: (_) @name body: (_)? @body) @definition.constructor
((destructor_declaration name: (_) @name body: (_)? @body) @definition.method (#set! name "Finalize"))
(operator_declaration type: (_) @type operator: _ @name body: (_)? @body) @definition.method
(conversion_operator_declaration ["implicit" "explicit"] @name type: (_) @type body: (_)? @body) @definition.method
((indexer_declaration type: (_) @type "this" @name [(accessor_list) (arrow_expression_clause)] @body) @definition.method
  (#set! name "this[]"))

; A property with code is a method that is read like a field.
((property_declaration type: (_) @type name: (_) @name value: (arrow_expression_clause) @body) @definition.method
  (#set! modifiers "property"))
((property_declaration type: (_) @type name: (_) @name accessors: (accessor_list (accessor_declaration body: (_))) @body) @definition.method
  (#set! modifiers "property"))
(property_declaration type: (_) @type name: (_) @name) @definition.field
((event_declaration type: (_) @type name: (_) @name accessors: (_)? @body) @definition.method (#set! modifiers "property"))
((field_declaration (modifier) @_const (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @definition.constant
  (#eq? @_const "const"))
(field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @definition.field
(event_field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @definition.field
(record_declaration (parameter_list (parameter type: (_) @type name: (_) @name) @definition.field))
((enum_member_declaration name: (_) @name) @definition.constant (#set! holds_self))

; Scopes and what they bind

[(lambda_expression) (anonymous_method_expression)] @scope.function
(lambda_expression body: (_) @return)
[
  (block) (for_statement) (foreach_statement) (catch_clause) (using_statement) (switch_section) (switch_expression_arm)
  (query_expression) (global_statement (expression_statement))
] @scope
(extension_declaration (receiver_parameter type: (_) @receiver)) @scope.extension
(receiver_parameter type: (_) @type name: (_) @name) @local

[(parameter_list) (bracketed_parameter_list)] @read.parameters
(implicit_parameter) @name @parameter
(type_parameter name: (_) @name) @type @type_parameter

(variable_declarator) @read.locals
((foreach_statement type: (implicit_type) left: (identifier) @name @local right: (_) @value) (#set! steps "iterated"))
(foreach_statement type: (_) @type left: (identifier) @name @local)
((foreach_statement left: [(declaration_expression) (tuple_expression)] @pattern @local right: (_) @value) (#set! steps "iterated"))
(assignment_expression left: [(declaration_expression) (tuple_expression)] @pattern right: (_) @value) @local
((from_clause name: (_) @name "in" . (_) @value) @local (#set! steps "iterated"))
(argument (declaration_expression name: (_) @name) @value @local)
(catch_declaration type: (_) @type name: (_) @name) @local
(declaration_pattern type: (_) @type name: (_) @name) @local
(recursive_pattern type: (_) @type name: (_) @name) @local
(is_pattern_expression expression: (_) @value pattern: (recursive_pattern !type name: (_) @name)) @local

; Uses

(invocation_expression function: [(identifier) @name (generic_name . (identifier) @name)]) @call
(invocation_expression function: (_ name: [(identifier) @name (generic_name . (identifier) @name)])) @call
(object_creation_expression type: (_) @name) @call
(implicit_object_creation_expression "new" @name) @call
(constructor_initializer ["base" "this"] @name) @call
(attribute) @reference.type
[(identifier) (member_access_expression) (member_binding_expression)] @reference.value
(qualified_name) @reference.type
(initializer_expression (assignment_expression left: (identifier) @ignore) @reference.value)
[(base_list [(identifier) (generic_name)] @types) (type_argument_list) @types]
(_ type: (_) @types)
(method_declaration returns: (_) @types)
(argument name: (_) @ignore)
(attribute_argument name: (_) @ignore)
(tuple_element name: (_) @ignore)
(generic_name . (identifier) @ignore)
(generic_name) @reference.type

[
  (if_statement) (for_statement) (foreach_statement) (while_statement) (do_statement) (catch_clause)
  (conditional_expression) (switch_expression_arm) "case" "&&" "||" "??"
] @branch
