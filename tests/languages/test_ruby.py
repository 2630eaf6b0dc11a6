import pytest
from resolving import Resolved, facts_of

LIBRARY = {
    "lib/shop.rb": """
        require "json"
        require "shop/cart"
        require_relative "shop/gone"
        module Shop
          def self.cart = @cart ||= Cart.new
        end
        """,
    "lib/shop/cart.rb": """
        module Shop
          class Cart
            def initialize; end
            def self.total = new.total
            def total; end
          end
        end
        """,
    "lib/other/json.rb": "module Other\n class Cart\n def total; end\n end\n end",
}
TOTAL = "lib/shop/cart.rb::Shop.Cart.total#2"


def test_members_have_the_visibility_of_their_section():
    text = """
        class Shop::Cart < Base
          LIMIT = 3
          attr_accessor :owner
          # Adds one.
          def add(item, count: 1)
            @items << item if item && count
          end
          def early; end
          private :early
          protected def peer; end
          private
          def hidden = @seen = 1
          def self.make; end
          alias secret hidden
        end
        Point = Struct.new(:x) do
          def ==(other); end
        end
        """
    found = {one.key: one for one in facts_of("a.rb", text).definitions}
    assert {key.removeprefix("Shop.Cart."): (one.kind, one.visibility) for key, one in found.items()} == {
        "Shop.Cart": ("class", "public"),
        "LIMIT": ("constant", "public"),
        **dict.fromkeys(["owner", "owner=", "@seen"], ("field", "public")),
        **dict.fromkeys(["add", "make", "Point.=="], ("method", "public")),
        **dict.fromkeys(["early", "hidden", "secret"], ("method", "private")),
        "peer": ("method", "protected"),
        "Point": ("class", "public"),
    }
    add = found["Shop.Cart.add"]
    assert (add.signature, add.doc, add.complexity) == ("def add(item, count: 1)", "Adds one.", 3)


def test_require_searches_the_load_path_and_require_relative_the_files_folder():
    assert Resolved(LIBRARY).imports("lib/shop.rb") == {
        ("json", "outside"),
        ("shop/cart", "lib/shop/cart.rb"),
        ("./shop/gone", "unresolved"),
    }


@pytest.mark.parametrize(
    "statement",
    [
        "Cart.new.total",
        "cart = ::Shop::Cart.new; cart&.total",
        "Shop.cart.total",
        "@cart.total",
        "held.total",
        "made.dup.total",
        "[1].each { |n| made.total }",
    ],
)
def test_a_receivers_class_is_followed(statement):
    text = f"""
        module Shop
          class Till
            attr_reader :held
            def initialize; @cart = Cart.new; @held = @cart; end
            def made = Cart.new
            def use; {statement}; end
          end
        end
        """
    found = Resolved({**LIBRARY, "till.rb": text}).callees("till.rb::Shop.Till.use")
    assert {target for target in found if "total" in target} == {TOTAL}


def test_a_class_and_its_objects_have_separate_methods():
    project = Resolved({**LIBRARY, "run.rb": "def run = Shop::Cart.total"})
    assert project.callees("run.rb::run") == {"lib/shop/cart.rb::Shop.Cart.total"}
    assert project.callees("lib/shop/cart.rb::Shop.Cart.total") == {TOTAL, "lib/shop/cart.rb::Shop.Cart.initialize"}


def test_a_bare_name_is_a_call_unless_it_is_a_variable():
    text = """
        def shared; end
        class A
          def size; end
          def name; end
          def use(size)
            puts size, name
            shared
          end
        end
        """
    assert Resolved({"a.rb": text}).rules("a.rb::A.use") == {
        "puts": "outside",
        "a.rb::A.name": "self",
        "a.rb::shared": "self",
    }


def test_methods_come_from_reopened_classes_mixins_and_superclasses():
    project = Resolved(
        {
            "base.rb": "class Base\n def save; end\n def log; end\n end\n module Logs\n def log; end\n end",
            "user.rb": "class User < Base\n def save\n super\n log\n extra\n end\n end",
            "more.rb": "class User\n def extra; end\n end",
            "admin.rb": "class Admin < User\n include Logs\n def run = log\n end",
        }
    )
    assert project.callees("user.rb::User.save") == {"base.rb::Base.save", "base.rb::Base.log", "more.rb::User.extra"}
    assert project.callees("admin.rb::Admin.run") == {"base.rb::Logs.log"}
    assert project.inheritance() == {
        ("user.rb::User", "extends", "base.rb::Base"),
        ("user.rb::User.save", "overrides", "base.rb::Base.save"),
        ("admin.rb::Admin", "extends", "user.rb::User"),
        ("admin.rb::Admin", "implements", "base.rb::Logs"),
    }


def test_a_receiver_that_is_named_after_a_class_is_a_guess_of_its_own():
    text = "module Shop\n class Till\n def use(cart) = cart.total\n end\n end"
    assert Resolved({**LIBRARY, "till.rb": text}).rules("till.rb::Shop.Till.use") == {TOTAL: "receiver_name"}


def test_a_mixin_may_be_inside_its_class_and_a_method_in_a_block_stays_in_its_file():
    text = """
        class Page
          module Links
            def link; end
          end
          include Links
          def show = [link, helper]
        end
        """
    project = Resolved({"page.rb": text, "spec.rb": "describe Page do\n def helper; end\n end"})
    assert project.rules("page.rb::Page.show") == {"page.rb::Page.Links.link": "self", "helper": "unresolved"}


def test_an_operator_is_a_call_where_the_class_defines_it():
    text = """
        class Bag
          def [](key); end
          def []=(key, value); end
          def <<(item); end
          def read = [self[1], [] << 2]
          def write; self[1] = 2; self << 3; end
        end
        """
    project = Resolved({"a.rb": text})
    assert project.rules("a.rb::Bag.read") == {"a.rb::Bag.[]": "operator"}
    assert project.callees("a.rb::Bag.write") == {"a.rb::Bag.[]=", "a.rb::Bag.<<"}


def test_a_library_does_not_call_the_functions_of_a_script():
    user = "module Shown\n def show = site\n end"
    project = Resolved({"lib/shown.rb": user, "bench/run.rb": "def site; end", "bench/shown.rb": user})
    assert project.rules("lib/shown.rb::Shown.show") == {"site": "unresolved"}
    assert project.callees("bench/shown.rb::Shown.show") == {"bench/run.rb::site"}


def test_a_module_that_only_the_names_of_its_classes_imply_is_known():
    project = Resolved({"base.rb": "class Admin::Base\nend", "users.rb": "class Admin::Users < Admin::Base\nend"})
    assert project.inheritance() == {("users.rb::Admin.Users", "extends", "base.rb::Admin.Base")}
