(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration) @import

; Definitions

(class_declaration name: (_) @name body: (_) @body) @definition.class
(record_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(annotation_type_declaration name: (_) @name body: (_) @body) @definition.interface
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
((object_creation_expression type: (_) @name @extends (class_body) @body @definition.class) (#set! anonymous))
((enum_constant name: (_) @name body: (class_body) @body @definition.class) (#set! anonymous) (#set! extends_enclosing))
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))

(method_declaration type: (_) @type name: (_) @name body: (_)? @body) @definition.method
(annotation_type_element_declaration type: (_) @type name: (_) @name) @definition.method
(constructor_declaration name: (_) @name body: (_) @body) @definition.constructor
(compact_constructor_declaration name: (_) @name body: (_) @body) @definition.constructor

(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @name)) @definition.field
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @name)) @definition.constant
(record_declaration parameters: (formal_parameters (formal_parameter type: (_) @type name: (_) @name) @definition.field))
((enum_constant name: (_) @name @definition.constant) (#set! holds_self))

; Scopes and what they bind

(lambda_expression) @scope.function
[
  (block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_block)
] @scope

(method_declaration parameters: (formal_parameters (formal_parameter type: (_) @type name: (_) @name) @parameter))
(constructor_declaration parameters: (formal_parameters (formal_parameter type: (_) @type name: (_) @name) @parameter))
(lambda_expression parameters: (formal_parameters (formal_parameter type: (_) @type name: (_) @name) @parameter))
(spread_parameter (_unannotated_type) @type (variable_declarator name: (_) @name)) @parameter.variadic
(lambda_expression parameters: (identifier) @name @parameter)
(inferred_parameters (identifier) @name @parameter)
(type_parameter (type_identifier) @name (type_bound . (_) @type)?) @type_parameter

(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @name value: (_)? @value) @local)
((enhanced_for_statement type: (_) @_var name: (_) @name @local value: (_) @value) (#eq? @_var "var") (#set! steps "iterated"))
(enhanced_for_statement type: (_) @type name: (_) @name @local)
(resource type: (_) @type name: (_) @name value: (_) @value) @local
(catch_formal_parameter (catch_type) @type name: (_) @name) @local
(instanceof_expression right: (_) @type name: (_) @name @local)
(type_pattern (_) @type (identifier) @name) @local
(record_pattern_component (_) @type (identifier) @name) @local

; Uses

(method_invocation name: (_) @name) @call
(object_creation_expression type: (_) @name) @call
(explicit_constructor_invocation constructor: (_) @name) @call
(enum_constant name: (_) @name arguments: (_)) @call
[(identifier) (field_access) (method_reference)] @reference.value
[(type_identifier) (scoped_type_identifier)] @reference.type
(marker_annotation name: (_) @reference.type)
(annotation name: (_) @reference.type)
(element_value_pair key: (_) @ignore)

[
  (if_statement) (for_statement) (enhanced_for_statement) (while_statement) (do_statement) (catch_clause)
  (ternary_expression) "case" "&&" "||"
] @branch
