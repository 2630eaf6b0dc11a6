((field_declaration tag: (_) @_tag) @site (#match? @_tag "gorm:") (#set! site "column") (#set! category "gorm"))
((field_declaration !name type: (qualified_type) @_type @site) (#eq? @_type "gorm.Model") (#set! site "model") (#set! category "gorm"))
