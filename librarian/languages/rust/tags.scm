[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import

; Definitions

(mod_item name: (_) @name body: (_) @body) @definition.namespace
(struct_item name: (_) @name body: (field_declaration_list)? @body) @definition.struct
(union_item name: (_) @name body: (_) @body) @definition.struct
(enum_item name: (_) @name body: (_) @body) @definition.enum
(trait_item name: (_) @name body: (_) @body) @definition.trait
(type_item name: (_) @name type: (_) @type) @definition.type
(associated_type name: (_) @name bounds: (_)? @type) @definition.type

; A variant with fields is built and taken apart as a struct is, and has its enum's methods.
((enum_variant name: (_) @name body: (field_declaration_list) @body) @definition.struct (#set! extends_enclosing))
((enum_variant name: (_) @name body: (ordered_field_declaration_list)) @definition.struct (#set! extends_enclosing))
((enum_variant name: (_) @name !body) @definition.constant (#set! holds_self))
(ordered_field_declaration_list type: (_) @type @parameter)
(field_declaration name: (_) @name type: (_) @type) @definition.field

(impl_item type: (_) @receiver) @scope.extension
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))

(function_item name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(function_signature_item name: (_) @name return_type: (_)? @type) @definition.function
(macro_definition name: (_) @name . ["{" "(" "["] @body) @definition.macro
(const_item name: (_) @name type: (_) @type value: (_)? @body) @definition.constant
(static_item name: (_) @name type: (_) @type value: (_)? @body) @definition.variable

; Scopes and what they bind

(closure_expression return_type: (_)? @type) @scope.function
(closure_expression body: (_) @return)
[(block) (if_expression) (while_expression) (for_expression) (match_arm)] @scope

(function_item parameters: (parameters (parameter pattern: (_pattern) @pattern type: (_) @type) @parameter))
(function_signature_item parameters: (parameters (parameter pattern: (_pattern) @pattern type: (_) @type) @parameter))
(closure_parameters (parameter pattern: _ @pattern type: (_) @type) @parameter)
(closure_parameters (_pattern) @pattern @parameter)
(type_parameter name: (_) @name @type) @type_parameter
(where_predicate left: (type_identifier) @name @type) @type_parameter

((let_declaration pattern: (_) @pattern type: (_)? @type value: (_)? @value) @local (#set! shadows))
((let_condition pattern: (_) @pattern value: (_) @value) @local (#set! shadows))
((for_expression pattern: (_) @pattern @local value: (_) @value) (#set! steps "iterated") (#set! shadows))
(match_expression value: (_) @value body: (match_block (match_arm pattern: (match_pattern . (_) @pattern @local))))

; Uses

(call_expression function: [(identifier) @name (scoped_identifier name: (_) @name) (field_expression field: (_) @name)]) @call
(call_expression function: (generic_function function: [(identifier) @name (scoped_identifier name: (_) @name) (field_expression field: (_) @name)])) @call
(struct_expression name: (_) @name) @call
(macro_invocation macro: [(identifier) @name (scoped_identifier name: (_) @name)]) @call
[(identifier) (scoped_identifier) (field_expression) (field_initializer) (field_pattern)] @reference.value
[(type_identifier) (scoped_type_identifier)] @reference.type
(scoped_identifier path: [(identifier) (scoped_identifier)] @types)
(lifetime (identifier) @ignore)
(label (identifier) @ignore)
(attribute (identifier) @ignore)
(token_tree (identifier) @ignore)
(macro_rule right: (_) @unparsed)
(macro_invocation (token_tree) @unparsed)

[(if_expression) (while_expression) (for_expression) (match_arm) (try_expression)] @branch
(binary_expression operator: ["&&" "||"] @branch)
(let_chain "&&" @branch)
