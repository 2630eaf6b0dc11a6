export function formatCents(cents: number): string {
  if (cents < 0) {
    return `-${formatCents(-cents)}`;
  }
  return `£${(cents / 100).toFixed(2)}`;
}
