((superclass (_) @_base @site) (#any-of? @_base "ApplicationRecord" "ActiveRecord::Base") (#set! site "model") (#set! category "rails"))
((assignment left: (call) @_name right: (_) @part.name) @site (#eq? @_name "self.table_name") (#set! site "model") (#set! category "rails"))
((assignment left: (call) @_name right: (true)) @site (#eq? @_name "self.abstract_class") (#set! site "model") (#set! operation "abstract"))
((body_statement (identifier) @_name @site) (#eq? @_name "primary_abstract_class") (#set! site "model") (#set! operation "abstract"))
