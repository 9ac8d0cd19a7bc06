const $ = (selector, root = document) => root.querySelector(selector)
const dollars = (cents) => `$${(cents / 100).toFixed(2)}`

const products = await (await fetch('/api/products')).json()
const basket = { items: {}, coupon: '' }

async function updateTotal() {
  const body = JSON.stringify(basket)
  const response = await fetch('/api/quote', { method: 'POST', headers: { 'content-type': 'application/json' }, body })
  const { cents, notice } = await response.json()
  const isLatest = body === JSON.stringify(basket)
  if (!response.ok || !isLatest) return
  $('#total').textContent = dollars(cents)
  $('#notice').textContent = notice
}

function add(product) {
  basket.items[product.id] = (basket.items[product.id] ?? 0) + 1
  const lines = products
    .filter(({ id }) => basket.items[id])
    .map(({ id, name }) =>
      Object.assign(document.createElement('li'), { textContent: `${basket.items[id]} × ${name}` }),
    )
  $('#lines').replaceChildren(...lines)
  updateTotal()
}

for (const product of products) {
  const card = $('#product').content.cloneNode(true)
  $('img', card).src = `/${product.id}.svg`
  $('h2', card).textContent = product.name
  $('p', card).textContent = product.note
  $('strong', card).textContent = dollars(product.cents)
  $('button', card).dataset.cy = `add-${product.id}`
  $('button', card).ariaLabel = `Add ${product.name}`
  $('button', card).addEventListener('click', () => add(product))
  $('#products').append(card)
}

$('form').addEventListener('submit', (event) => {
  event.preventDefault()
  basket.coupon = event.target.coupon.value.trim().toUpperCase()
  updateTotal()
})
