; Definitions

(class_definition name: (_) @name body: (_) @body) @definition.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)]) right: (_) @type) @definition.type

(assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @definition.variable
(assignment left: [(pattern_list) (tuple_pattern) (list_pattern)] @pattern right: (_) @value) @definition.variable
(assignment
  left: (attribute object: (identifier) @object attribute: (_) @name) type: (_)? @type right: (_)? @value) @definition.field

(module . (comment)* . (expression_statement . (string) @doc .))
(class_definition body: (block . (expression_statement . (string) @doc .)))
(function_definition body: (block . (expression_statement . (string) @doc .)))

[(import_statement) (import_from_statement) (future_import_statement)] @import

; Scopes and what they bind

(lambda) @scope.function
(lambda body: (_) @return)
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope

(parameters (identifier) @name @parameter)
(lambda_parameters (identifier) @name @parameter)
(typed_parameter . (identifier) @name type: (_) @type) @parameter
(default_parameter name: (_) @name value: (_) @value) @parameter
(typed_default_parameter name: (_) @name type: (_) @type value: (_) @value) @parameter
(parameters [(list_splat_pattern (identifier) @name) (dictionary_splat_pattern (identifier) @name)] @parameter.variadic)
(lambda_parameters [(list_splat_pattern (identifier) @name) (dictionary_splat_pattern (identifier) @name)] @parameter.variadic)
(typed_parameter . [(list_splat_pattern (identifier) @name) (dictionary_splat_pattern (identifier) @name)] type: (_) @type) @parameter.variadic
(class_definition type_parameters: (type_parameter (type (identifier) @type_parameter)))
((class_definition superclasses: (argument_list (subscript value: (_) @_generic subscript: (identifier) @type_parameter)))
  (#match? @_generic "(Generic|Protocol)$"))
(function_definition type_parameters: (type_parameter (type (identifier) @type_parameter)))

((for_statement left: (_) @pattern right: (_) @value) @local (#set! steps "iterated"))
((for_in_clause left: (_) @pattern right: (_) @value) @local (#set! steps "iterated") (#set! hoisted))
((with_item value: (as_pattern . (_) @value alias: (as_pattern_target (_) @pattern))) @local (#set! steps "unwrap"))
(except_clause (as_pattern . (_) @type alias: (as_pattern_target (identifier) @name)) @local)
(named_expression name: (_) @name value: (_) @value) @local
(return_statement (_) @return)
(yield "yield" . (_) @return.yielded)

(if_statement
  condition: (call function: (identifier) @_test arguments: (argument_list . (identifier) @name . (_) @type)) @narrowing
  consequence: (_) @body
  (#eq? @_test "isinstance"))
(elif_clause
  condition: (call function: (identifier) @_test arguments: (argument_list . (identifier) @name . (_) @type)) @narrowing
  consequence: (_) @body
  (#eq? @_test "isinstance"))

; Uses

(call function: (_) @name) @call
((raise_statement . [(identifier) (attribute)] @call) (#match? @call "(^|[.])[A-Z][^.]*$"))
(decorator [(identifier) (attribute)] @call)
[(identifier) (attribute)] @reference.value
(type) @types
(keyword_argument name: (_) @ignore)

[
  (if_statement) (elif_clause) (for_statement) (while_statement) (except_clause) (case_clause)
  (conditional_expression) (boolean_operator) (for_in_clause) (if_clause)
] @branch
