from resolving import facts_of


def outline(path, text):
    facts = facts_of(path, text)
    assert facts.problems == ()
    return {one.key: one for one in facts.definitions}, [one.module for one in facts.imports]


def kinds(found):
    return {key: (one.kind, one.visibility) for key, one in found.items()}


def test_a_shell_script_has_functions_variables_and_sourced_files():
    text = """#!/usr/bin/env bash
source "$(dirname "$0")/lib/log.sh"
. ./env.sh
source "$computed"
readonly limit=3
name=x

# Deploys it.
function deploy { local step=1; if ready; then go || stop; fi; }
@test "deploys twice" { deploy; }
"""
    found, imports = outline("bin/deploy", text)
    assert {key: one.kind for key, one in found.items()} == {
        "limit": "constant",
        "name": "variable",
        "deploy": "function",
        "test_deploys_twice": "function",
    }
    assert (found["deploy"].doc, found["deploy"].complexity) == ("Deploys it.", 3)
    assert imports == ["./lib/log.sh", "./env.sh"]


def test_lua_functions_are_keyed_by_their_table():
    text = """
        local json = require "lib.json"
        local insert, cache = table.insert, {}
        --- Opens it.
        function M.files.open(path) local n = 1; return path or n end
        function Stack:push(x) end
        local function hidden() end
        M.close = function() end
        """
    found, imports = outline("a.lua", text)
    assert kinds(found) == {
        "cache": ("variable", "private"),
        "M.files.open": ("function", "public"),
        "Stack.push": ("method", "public"),
        "hidden": ("function", "private"),
        "M.close": ("function", "public"),
    }
    opened = found["M.files.open"]
    assert (opened.signature, opened.doc, opened.complexity) == ("function M.files.open(path)", "Opens it.", 2)
    assert imports == ["lib.json"]


def test_an_elixir_module_has_its_clauses_attributes_and_docs():
    text = '''
        defmodule Shop.Cart do
          @moduledoc "A cart."
          alias Shop.{Item, Price}
          use GenServer
          @limit 3
          @type t :: map
          defstruct [:items, total: 0]

          @doc """
          Adds one.
          """
          @spec add(t) :: t
          def add(cart) when is_map(cart), do: if(cart, do: 1)
          def add(nil), do: nil
          defp empty?, do: true
          defmacro traced(call) do
            call
          end
        end
        '''
    found, imports = outline("cart.ex", text)
    assert {key.removeprefix("Shop.Cart."): kind for key, kind in kinds(found).items()} == {
        "Shop.Cart": ("namespace", "public"),
        "@limit": ("constant", "private"),
        "t": ("type", "public"),
        **dict.fromkeys(["items", "total"], ("variable", "public")),
        **dict.fromkeys(["add", "add#2"], ("function", "public")),
        "empty?": ("function", "private"),
        "traced": ("macro", "public"),
    }
    add = found["Shop.Cart.add"]
    assert (add.signature, add.doc) == ("def add(cart) when is_map(cart)", "Adds one.")
    assert (add.start_line, add.line, add.complexity) == (9, 13, 2)
    assert found["Shop.Cart"].doc == "A cart."
    assert imports == ["Shop.Item", "Shop.Price", "GenServer"]
