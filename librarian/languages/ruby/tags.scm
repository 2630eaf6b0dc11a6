((call !receiver method: (identifier) @_method) @import (#any-of? @_method "require" "require_relative" "load" "autoload"))

; Definitions. What a member is depends on the statements before it, so members.py reads them.

[(class) (module)] @read.types
[(method) (singleton_method) (alias)] @read.members
((call !receiver method: (identifier) @_method arguments: (_)) @read.members
  (#any-of? @_method "attr_reader" "attr_writer" "attr_accessor" "alias_method" "define_method"))
((call !receiver method: (identifier) @_method) @read.helpers (#eq? @_method "helper_method"))
(assignment left: (constant) right: (_)) @read.types
(operator_assignment left: (constant) @name right: (_) @value) @definition.constant
(assignment left: [(instance_variable) (class_variable)] @name right: (_) @value) @definition.field
(operator_assignment left: [(instance_variable) (class_variable)] @name operator: "||=" right: (_) @value) @definition.field

; Scopes and what they bind

(lambda) @scope.function
(_ (block_parameters)) @scope

(method_parameters (identifier) @name @parameter)
(lambda_parameters (identifier) @name @parameter)
(block_parameters (identifier) @name @parameter)
(destructured_parameter (identifier) @name @parameter)
[(optional_parameter name: (_) @name) (keyword_parameter name: (_) @name) (block_parameter name: (_) @name)] @parameter.optional
[(splat_parameter name: (_) @name) (hash_splat_parameter name: (_) @name)] @parameter.variadic

(assignment left: (identifier) @name right: (_) @value) @local
(operator_assignment left: (identifier) @name operator: "||=" right: (_) @value) @local
(left_assignment_list (identifier) @name @local)
(destructured_left_assignment (identifier) @name @local)
(rest_assignment (identifier) @name @local)
(for pattern: (identifier) @name @local)
(rescue exceptions: (exceptions . (_) @type .) variable: (exception_variable (identifier) @name @local))
(exception_variable (identifier) @name @local)
(in_clause pattern: (identifier) @name @local)
(array_pattern (identifier) @name @local)
(as_pattern name: (identifier) @name @local)
(keyword_pattern value: (identifier) @name @local)
(keyword_pattern key: (hash_key_symbol) @name @local !value)

(return (argument_list . (_) @return .))
[(method) (singleton_method)] @read.results

; Uses

(call method: (_) @name) @call
(super) @call
(element_reference) @call.operator
((binary operator: _ @name) @call.operator (#any-of? @name "<<" "+" "-" "*" "/" "==" "<=>" "=~" "|" "&"))
(identifier) @call.bare
(setter (identifier) @ignore)
(alias [(identifier)] @ignore)
[(constant) (scope_resolution) (instance_variable) (class_variable)] @reference.value

[
  (if) (unless) (elsif) (while) (until) (for) (when) (in_clause) (rescue) (conditional)
  (if_modifier) (unless_modifier) (while_modifier) (until_modifier) (rescue_modifier) "&&" "||" "and" "or"
] @branch
