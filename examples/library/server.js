import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { books, pagesOf } from './pages.js'

const repaired = process.argv.includes('--repaired')

const file = (name, type) => () => [200, readFileSync(new URL(`public/${name}`, import.meta.url)), type]
const data = (status, body) => [status, JSON.stringify(body), 'application/json']
const never = () => new Promise(() => {})

const routes = {
  ...Object.fromEntries(
    Object.entries(pagesOf(repaired)).map(([path, html]) => [`GET ${path}`, () => [200, html, 'text/html']]),
  ),
  'GET /app.js': file('app.js', 'text/javascript'),
  'GET /style.css': file('style.css', 'text/css'),
  'GET /cover.svg': file('cover.svg', 'image/svg+xml'),
  'GET /api/me': () => data(401, { error: 'not logged in' }),
  'GET /api/books': () => data(200, books),
  'GET /api/opening-hours': () => (repaired ? data(200, { text: 'Open daily, 9 to 6' }) : never()),
  async 'POST /api/newsletter'(request) {
    const { email } = await json(request)
    return repaired && !email.includes('@')
      ? data(422, { error: 'Enter a valid email' })
      : data(201, { message: 'Subscribed' })
  },
  async 'POST /api/suggestions'(request) {
    const body = await json(request)
    const title = (repaired ? body.title : body.book.title).trim()
    return data(201, { message: `Thank you for suggesting ${title}` })
  },
  'DELETE /api/account': () => data(200, { message: 'Account deleted' }),
}

async function answer(request) {
  try {
    const route = routes[`${request.method} ${request.url.split('?')[0]}`]
    return route ? await route(request) : [404, '<h1>Not found</h1>', 'text/html']
  } catch (error) {
    return data(500, { error: error.message })
  }
}

const server = createServer(async (request, response) => {
  const [status, body, type] = await answer(request)
  response.writeHead(status, { 'content-type': `${type}; charset=utf-8` }).end(body)
})
server.listen(process.env.PORT ?? 4720, '127.0.0.1', () => console.log(`http://localhost:${server.address().port}`))
// When started by another Node program, such as a test, end with it.
process.on('disconnect', () => process.exit())
