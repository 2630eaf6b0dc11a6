import assert from "node:assert";
import { test } from "node:test";

import { describeOrder } from "./client.ts";

test("an order is described with its total", () => {
  assert.equal(describeOrder({ id: 7, total_cents: 1250, state: "new" }), "Order 7: £12.50");
});
