import { formatCents } from "./money.ts";

export interface OrderOut {
  id: number;
  total_cents: number;
  state: string;
}

/** Places an order for a customer. */
export async function createOrder(customerId: number, prices: number[]): Promise<OrderOut> {
  const body = JSON.stringify({ customer_id: customerId, prices });
  const response = await fetch("/orders", { method: "POST", body });
  return response.json();
}

export async function readOrder(id: number): Promise<OrderOut> {
  const response = await fetch(`/orders/${id}`);
  return response.json();
}

export function describeOrder(order: OrderOut): string {
  return `Order ${order.id}: ${formatCents(order.total_cents)}`;
}
