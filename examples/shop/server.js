import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { coupons, products, totalOf } from './pricing.js'

const file = (name, type) => () => [200, readFileSync(new URL(`public/${name}`, import.meta.url)), type]
const data = (status, body) => [status, JSON.stringify(body), 'application/json']

const routes = {
  'GET /': file('index.html', 'text/html'),
  'GET /app.js': file('app.js', 'text/javascript'),
  'GET /style.css': file('style.css', 'text/css'),
  ...Object.fromEntries(products.map(({ id }) => [`GET /${id}.svg`, file(`${id}.svg`, 'image/svg+xml')])),
  'GET /api/products': () => data(200, products),
  async 'POST /api/quote'(request) {
    const { items, coupon } = await json(request)
    if (coupon && !coupons.has(coupon)) return data(200, { cents: totalOf(items), notice: 'Unknown coupon' })
    return data(200, { cents: totalOf(items, coupons.get(coupon)), notice: coupon && `${coupon} applied` })
  },
}

async function answer(request) {
  try {
    const route = routes[`${request.method} ${request.url.split('?')[0]}`]
    return route ? await route(request) : data(404, { error: 'not found' })
  } catch (error) {
    return data(500, { error: error.message })
  }
}

const server = createServer(async (request, response) => {
  const [status, body, type] = await answer(request)
  response.writeHead(status, { 'content-type': `${type}; charset=utf-8` }).end(body)
})
server.listen(process.env.PORT ?? 4710, '127.0.0.1', () => console.log(`http://localhost:${server.address().port}`))
// When started by another Node program, such as the demo, end with it.
process.on('disconnect', () => process.exit())
