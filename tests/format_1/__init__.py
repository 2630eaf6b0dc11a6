"""A ledger and a `repos.json` that Librarian wrote at a59dded, and the repository that they are about.

Never write them again: every later release must open them. The model was the scripted one. The root in `repos.json`
was replaced with `/src/shop`, and the password in the ledger is made up.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
FILES = {
    "prices.py": '''
        def total(items):
            """Adds the prices up."""
            amount = sum(items)
            return round(amount)


        def refund(amount):
            fee = amount // 10
            return amount - fee
    ''',
    "shop.py": "from prices import total\n\n\ndef checkout(items):\n    return total(items)\n",
}
PASSWORD = "Xk9vQ2mZr7Lp"  # The masking of that release let it through.
