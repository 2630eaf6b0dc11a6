; inherits: c

[(using_declaration) (namespace_alias_definition)] @import

; Definitions

(namespace_definition name: (_) @name body: (_) @body) @definition.namespace
(class_specifier body: (_)) @read.types
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)
(template_declaration (alias_declaration name: (_) @name type: (_) @type)) @definition.type
(alias_declaration name: (_) @name type: (_) @type) @definition.type

; Scopes and what they bind

(lambda_expression) @scope.function
[(for_range_loop) (catch_clause)] @scope
(lambda_expression declarator: (_) @read.parameters)
(catch_clause) @read.parameters
(type_parameter_declaration (type_identifier) @type_parameter)
(variadic_type_parameter_declaration (type_identifier) @type_parameter)
(optional_type_parameter_declaration name: (_) @type_parameter)
(template_parameter_list (_ declarator: (identifier) @type_parameter))
((for_range_loop
  type: (placeholder_type_specifier)
  declarator: [(identifier) @name (_ (identifier) @name)] @local
  right: (_) @value) (#set! steps "iterated"))
(for_range_loop type: (_) @type declarator: [(identifier) @name (_ (identifier) @name)] @local)
(structured_binding_declarator (identifier) @name @local)
(return_statement (_) @return)

; Uses

(new_expression type: (_) @name) @call
(compound_literal_expression type: [(type_identifier) (template_type) (qualified_identifier)] @name) @call
(declaration type: [(type_identifier) (template_type) (qualified_identifier)] @name) @call
(field_initializer . (_) @name) @call
(binary_expression operator: _ @name) @call.operator
(unary_expression operator: _ @name) @call.operator
(update_expression operator: _ @name) @call.operator
(assignment_expression operator: ["+=" "-=" "*=" "/=" "|=" "&=" "<<="] @name) @call.operator
(subscript_expression) @call.operator
(qualified_identifier) @reference.value
(qualified_identifier scope: (namespace_identifier) @reference.type)
(destructor_name (identifier) @ignore)

[(for_range_loop) (catch_clause) "and" "or"] @branch
