; Imports and exports

(import_statement) @import
(export_statement source: (_)) @import
(variable_declarator value: [
  (call_expression function: (identifier) @_require)
  (member_expression object: (call_expression function: (identifier) @_require))
] (#eq? @_require "require")) @import
(variable_declarator value: (await_expression (call_expression function: (import)))) @import
(call_expression function: [(import) (identifier)] @_load arguments: (arguments . (string)) (#any-of? @_load "require" "import")) @import

(export_statement (export_clause (export_specifier name: (_) @value @reference.export alias: (_)? @name @ignore) @export) !source)
((export_statement "default" [value: (_) @value declaration: (_ name: (_) @value)]) @export (#set! name "default"))
(export_statement value: (identifier) @reference.export)
((export_statement "=" (_) @value) @export (#set! name "="))
((assignment_expression left: (member_expression) @_target right: (_) @value) @export
  (#eq? @_target "module.exports") (#set! name "="))
((assignment_expression left: (member_expression object: (_) @_target property: (_) @name) right: (_) @value) @export
  (#any-of? @_target "exports" "module.exports"))
((call_expression function: (member_expression property: (_) @_method)) @read.registrations (#eq? @_method "component"))

; Definitions

(class_declaration name: (_) @name body: (_) @body) @definition.class
(abstract_class_declaration name: (_) @name body: (_) @body) @definition.class
(variable_declarator name: (identifier) @name value: (class body: (_) @body) @function) @definition.class
(class name: (_) @name body: (_) @body) @definition.class
((class !name body: (_) @body) @definition.class (#set! name "class") (#set! anonymous))
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(type_alias_declaration name: (_) @name value: (_) @type) @definition.type
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(enum_body [name: (_) @name @definition.constant (enum_assignment name: (_) @name) @definition.constant])
(internal_module name: (_) @name body: (_) @body) @definition.namespace
(module name: (_) @name body: (_) @body) @definition.namespace
(extends_clause value: (_) @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)

(function_declaration name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(generator_function_declaration name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(function_signature name: (_) @name return_type: (_)? @type) @definition.function
(method_definition name: (_) @name return_type: (_)? @type body: (_) @body) @definition.method
(abstract_method_signature name: (_) @name return_type: (_)? @type) @definition.method
(class_body (method_signature name: (_) @name return_type: (_)? @type) @definition.method)
(interface_body (method_signature name: (_) @name return_type: (_)? @type) @definition.method)
(interface_body (call_signature return_type: (_)? @type) @definition.method (#set! name "()"))

(variable_declarator name: (identifier) @name value: [
  (arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)
] @function) @definition.function
(public_field_definition name: (_) @name value: [
  (arrow_function body: (_) @body) (function_expression body: (_) @body)
] @function) @definition.method
(pair key: [(property_identifier) (string)] @name value: (function_expression body: (_) @body) @function) @definition.method
((pair key: [(property_identifier) (string)] @name value: (arrow_function body: (_) @body) @function) @definition.method
  (#set! modifiers "arrow"))
((assignment_expression
  left: (member_expression object: (member_expression object: (_) @receiver property: (_) @_prototype) property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @function) @definition.method
  (#eq? @_prototype "prototype"))
((assignment_expression
  left: (member_expression object: (_) @_target property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @function) @definition.function
  (#any-of? @_target "exports" "module.exports") (#set! modifiers "export"))
(program (expression_statement (assignment_expression
  left: (member_expression object: (identifier) @receiver property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @function) @definition.method
  (#not-eq? @receiver "module")))
(function_expression name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
((export_statement value: [(arrow_function body: (_) @body) (function_expression !name body: (_) @body)] @function)
  @definition.function (#set! name "default") (#set! modifiers "export"))

(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value) @definition.field
(interface_body (property_signature name: (_) @name type: (_)? @type) @definition.field)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name type: (_)? @type) @definition.field
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name type: (_)? @type) @definition.field
(assignment_expression left: (member_expression object: (this) @object property: (_) @name) right: (_) @value) @definition.field
(variable_declarator name: (_) @pattern type: (_)? @type value: (_)? @value) @definition.variable

; Scopes and what they bind

(arrow_function return_type: (_)? @type) @scope.function
(function_expression return_type: (_)? @type) @scope.function
(generator_function return_type: (_)? @type) @scope.function
[(function_type) (constructor_type) (method_signature) (call_signature) (construct_signature)] @scope.function
(object) @scope.object
[(for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
(if_statement consequence: (statement_block) @scope)
(else_clause (statement_block) @scope)
(try_statement body: (_) @scope)
(while_statement body: (statement_block) @scope)
(statement_block (statement_block) @scope)
(switch_case body: (statement_block) @scope)

(required_parameter pattern: (rest_pattern (identifier) @name)) @parameter.variadic
(required_parameter pattern: [(identifier) (object_pattern) (array_pattern)] @pattern type: (_)? @type value: (_)? @value) @parameter
(optional_parameter pattern: (_) @pattern type: (_)? @type value: (_)? @value) @parameter.optional
(arrow_function parameter: (_) @name @parameter)
(type_parameter name: (_) @name constraint: (_)? @type) @type_parameter
(catch_clause parameter: (_) @pattern @local)
((for_in_statement left: (_) @pattern @local "of" right: (_) @value) (#set! steps "iterated"))
(for_in_statement left: (_) @pattern @local "in")
(assignment_expression left: (identifier) @name right: (_) @value) @assignment
(augmented_assignment_expression left: (identifier) @name ["??=" "||="] right: (_) @value) @assignment
(return_statement (_) @return)
(arrow_function body: (expression) @return)
(if_statement
  condition: (parenthesized_expression (binary_expression left: (identifier) @name "instanceof" right: (_) @type) @narrowing)
  consequence: (_) @body)

; Uses

(call_expression function: (_) @name) @call
((pair key: (property_identifier) @_key value: [(identifier) (arrow_function)]) @read.routes
  (#any-of? @_key "component" "loadComponent"))
(new_expression constructor: (_) @name) @call
(decorator [(identifier) (member_expression)] @call)
[(identifier) (member_expression) (shorthand_property_identifier)] @reference.value
[(type_identifier) (nested_type_identifier)] @reference.type

[
  (if_statement) (for_statement) (for_in_statement) (while_statement) (do_statement) (switch_case) (catch_clause)
  (ternary_expression) "&&" "||" "??"
] @branch
