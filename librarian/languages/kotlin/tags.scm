(package_header (qualified_identifier) @package)
(import (qualified_identifier)) @import

; Definitions. A companion's members are its class's own, as callers write them.

(class_declaration "interface" name: (_) @name [(class_body) (enum_class_body)]? @body) @definition.interface
((class_declaration (modifiers (class_modifier) @_enum) name: (_) @name (enum_class_body)? @body) @definition.enum (#eq? @_enum "enum"))
(class_declaration name: (_) @name [(class_body) (enum_class_body)]? @body) @definition.class
(object_declaration name: (_) @name (class_body)? @body) @definition.class
((companion_object name: (_) @name @definition.constant) (#set! holds_self))
(type_alias type: (_) @name "=" . (_) @type) @definition.type
((enum_entry (identifier) @name @definition.constant) (#set! holds_self))
((enum_entry (identifier) @name (class_body) @body @definition.class) (#set! anonymous) (#set! extends_enclosing))
(delegation_specifier) @read.declarations

((primary_constructor (class_parameters "(" @name)) @definition.constructor (#set! name "constructor"))
(secondary_constructor "constructor" @name (block)? @body) @definition.constructor

; The grammar names few of the parts of these, so they are read in code.
[
  (function_declaration) (anonymous_function) (property_declaration) (class_parameter) (function_value_parameters)
  (lambda_literal) (object_literal) (for_statement) (when_subject)
] @read.declarations

; Scopes and what they bind

[(block) (for_statement) (when_expression) (catch_block) (anonymous_initializer)] @scope
(type_parameter (identifier) @name) @type @type_parameter
(catch_block (identifier) @name @local . (_) @type)
(setter (identifier) @name @local)
(is_expression left: (identifier)) @read.casts
(when_entry . condition: (type_test "is")) @read.casts

; Uses

[(call_expression) (infix_expression) (constructor_invocation) (constructor_delegation_call)] @read.calls
(enum_entry (identifier) @name (value_arguments)) @call
[(identifier) (navigation_expression) (callable_reference)] @reference.value
(user_type) @reference.type
(user_type (identifier) @ignore)
(value_argument . (identifier) @ignore "=")

[
  (if_expression) (for_statement) (while_statement) (do_while_statement) (catch_block) "&&" "||" "?:"
] @branch
(when_entry . condition: (_)) @branch
