(import_declaration (identifier) @module) @import

(class_declaration declaration_kind: ["class" "actor"] name: (_) @name body: (_) @body) @definition.class
(class_declaration declaration_kind: "struct" name: (_) @name body: (_) @body) @definition.struct
(class_declaration declaration_kind: "enum" name: (_) @name body: (_) @body) @definition.enum
(class_declaration declaration_kind: "extension" name: (_) @receiver) @scope.extension
(protocol_declaration name: (_) @name body: (_) @body) @definition.interface
(typealias_declaration (type_identifier) @name) @definition.type
(associatedtype_declaration (type_identifier) @name) @definition.type

(function_declaration "func" . _ @name body: (_)? @body) @definition.function
(protocol_function_declaration "func" . _ @name) @definition.method
(init_declaration "init" @name body: (_)? @body) @definition.constructor
(deinit_declaration "deinit" @name body: (_) @body) @definition.method
(subscript_declaration "subscript" @name (computed_property)? @body) @definition.method

; Only a declaration of one name can be computed.
(property_declaration (value_binding_pattern) . name: (pattern bound_identifier: (_) @name) computed_value: (_) @body) @definition.variable
(property_declaration
  (value_binding_pattern) . (multiline_comment) . name: (pattern bound_identifier: (_) @name) computed_value: (_) @body) @definition.variable
(property_declaration name: (pattern bound_identifier: (_) @name)) @definition.variable
(protocol_property_declaration name: (pattern bound_identifier: (_) @name)) @definition.field
(enum_entry name: (simple_identifier) @name) @definition.constant

(statements) @scope

[
  (if_statement) (guard_statement) (for_statement) (while_statement) (repeat_while_statement) (catch_block)
  (ternary_expression) (conjunction_expression) (disjunction_expression) (nil_coalescing_expression)
] @branch
(switch_entry "case" @branch)
