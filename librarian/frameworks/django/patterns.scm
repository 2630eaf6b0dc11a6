((class_definition superclasses: (argument_list (identifier) @part.target @site))
  (#any-of? @part.target "LoginRequiredMixin" "PermissionRequiredMixin" "UserPassesTestMixin") (#set! site "access"))
