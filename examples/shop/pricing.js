export const products = [
  { id: 'monstera', name: 'Monstera', note: 'Bright shade, weekly water', cents: 3200 },
  { id: 'snake-plant', name: 'Snake plant', note: 'Thrives on neglect', cents: 1800 },
  { id: 'cactus', name: 'Cactus', note: 'Full sun, little water', cents: 1200 },
]

export const coupons = new Map([['SPRING10', { percentOff: 10 }]])

/** The total in cents of `{ productId: quantity }`. */
export function totalOf(items, coupon) {
  const subtotal = products.reduce((sum, { id, cents }) => sum + cents * (items[id] ?? 0), 0)
  const total = coupon ? Math.round(subtotal * (1 - coupon.percent / 100)) : subtotal
  if (!Number.isInteger(total)) throw new RangeError(`cannot charge ${total} cents`)
  return total
}
