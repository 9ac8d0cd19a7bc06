import { once } from 'node:events'
import { createServer } from 'node:http'
import { extname } from 'node:path'

const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '.json': 'application/json', '.svg': 'image/svg+xml' }

/**
 * Serves `{ path: answer }` on a free loopback port. An answer is a page or file's text, data to send as
 * JSON, or a `(request, response)` handler. The object is read at each request, so a test may change it.
 */
export async function serve(routes) {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost')
    const answer = routes[pathname]
    if (typeof answer === 'function') return answer(request, response)
    if (answer === undefined) return response.writeHead(404, { 'content-type': 'text/plain' }).end('not found')
    const isText = typeof answer === 'string'
    const type = isText ? (TYPES[extname(pathname)] ?? 'text/html') : 'application/json'
    response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(isText ? answer : JSON.stringify(answer))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  return {
    server,
    port,
    url: `http://localhost:${port}`,
    close() {
      server.closeAllConnections()
      server.close()
    },
  }
}
