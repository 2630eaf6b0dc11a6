(package_clause name: (_) @package !body)
(package_clause name: (_) @name body: (_) @body) @definition.namespace
(package_object name: (_) @name body: (_)? @body) @definition.namespace
[(import_declaration) (export_declaration)] @import

(class_definition name: (_) @name body: (_)? @body) @definition.class
(object_definition name: (_) @name body: (_)? @body) @definition.class
(given_definition name: (_) @name body: (with_template_body) @body) @definition.class
((given_definition !name return_type: (_) @name body: (with_template_body) @body) @definition.class (#set! anonymous))
((instance_expression . (_) @name (template_body) @body @definition.class) (#set! anonymous))
(trait_definition name: (_) @name body: (_)? @body) @definition.trait
(enum_definition name: (_) @name body: (_) @body) @definition.enum
(full_enum_case name: (_) @name) @definition.class
(simple_enum_case name: (_) @name) @definition.constant
(type_definition name: (_) @name) @definition.type

((function_definition name: (_) @name body: (_) @body) @definition.constructor (#eq? @name "this"))
(function_definition name: (_) @name body: (_) @body) @definition.function
(function_declaration name: (_) @name) @definition.function

(class_definition "case" class_parameters: (class_parameters (class_parameter name: (_) @name) @definition.field))
(class_parameter ["val" "var"] name: (_) @name) @definition.field
(val_definition pattern: [(identifier) @name (identifiers) @names (tuple_pattern) @names] value: (_) @body) @definition.variable
(var_definition pattern: [(identifier) @name (identifiers) @names] value: (_) @body) @definition.variable
(val_declaration name: (_) @name) @definition.variable
(var_declaration name: (_) @name) @definition.variable
(given_definition name: (_) @name body: (_)? @body) @definition.variable

[(block) (indented_block) (case_clause) (lambda_expression)] @scope

[(if_expression) (while_expression) (do_while_expression) (for_expression) (case_clause) (guard)] @branch
((operator_identifier) @branch (#any-of? @branch "&&" "||"))
