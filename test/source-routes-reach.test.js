import { expect, test } from 'vitest'
import { routeMatcher } from '../src/source/routes/match.ts'
import { scanned } from './support/source-app.js'

const react = `import { BrowserRouter, MemoryRouter as Sandbox, Route, Router, Routes, createMemoryRouter } from 'react-router-dom'\n`
const vue = `import Legacy, { createMemoryHistory, createRouter, createWebHistory } from 'vue-router'\n`
const express = `const express = require('express')\nconst app = express()\n`

test('routes below a memory router are listed only when another router serves them too', () => {
  const scan = scanned({
    'src/main.jsx': `${react}import Tour from './Tour'; import Shop from './Shop'; import './panels'
      render(<BrowserRouter><Shop /><Routes><Route path="tour/*" element={<Tour />} /></Routes></BrowserRouter>)`,
    'src/Shop.jsx': `${react}export default () => <Routes><Route path="/shop" element={<p />} /></Routes>`,
    'src/Tour.jsx': `${react}import Stops from './Stops'; import Shop from './Shop'
      export default () => <Sandbox><Stops /><Shop /></Sandbox>`,
    'src/Stops.jsx': `${react}export default () => <Routes><Route path="/stop" element={<p />} /></Routes>`,
    'src/panels.jsx': `${react}import { createMemoryHistory } from 'history'
      export const side = createMemoryRouter([{ path: '/side', element: <p /> }])
      export const Drawer = () => <Router history={createMemoryHistory()}><Route path="/drawer" component={P} /></Router>`,
  })
  expect(scan.patterns).toBe('/shop /tour/*')
  expect(scan.unresolved).toEqual([])
})

test('Vue Router in memory has no routes, unless that is only its server side', () => {
  const scan = scanned({
    'src/main.js': `${vue}const routes = (path) => [{ path, component: Page }]
      createRouter({ history: import.meta.env.SSR ? createMemoryHistory() : createWebHistory(), routes: routes('/both') })
      createRouter({ history: createMemoryHistory(), routes: routes('/widget') })
      new Legacy({ mode: 'abstract', routes: routes('/old-widget') })`,
  })
  expect(scan.patterns).toBe('/both')
})

test("stories, test set-up and mock servers add no routes, but the app's own folders of those names do", () => {
  const frame = `${react}render(<BrowserRouter><Route path="/frame" component={P} /></BrowserRouter>)`
  const mock = `${express}app.get('/pretend', (req, res) => {}); app.listen(1)`
  const scan = scanned({
    'src/main.jsx': `${react}import Stories from './stories'
      render(<BrowserRouter><Routes><Route path="stories/*" element={<Stories />} /></Routes></BrowserRouter>)`,
    'src/stories/index.jsx': `${react}export default () => <Routes><Route path=":id" element={<p />} /></Routes>`,
    ...Object.fromEntries(
      ['src/stories/Frame', 'src/setupTests', 'src/testHelpers', 'src/App.mock', 'spec/frame', 'src/App.cy'].map(
        (name) => [`${name}.jsx`, frame],
      ),
    ),
    'mock-server.js': mock,
    'api-mock/index.js': mock,
  })
  expect(scan.patterns).toBe('/stories/:id')
})

test("a workspace library adds the routes of the apps that depend on it, and no other app's", () => {
  const app = (name, dependencies) => ({
    [`${name}/package.json`]: JSON.stringify({ dependencies }),
    [`${name}/src/main.js`]: `${vue}import './staff'; createRouter({ routes: [{ path: '/', component: Home }] })`,
    [`${name}/src/staff.js`]: `export default [
      { path: '/staff', name: 'staff', children: [{ path: 'rota', component: () => import('./Rota.vue') }] },
      { path: '*', redirect: '/' },
    ]`,
  })
  const scan = scanned({
    ...app('office', { '@shop/access': '*' }),
    ...app('till', {}),
    'access/package.json': '{ "name": "@shop/access" }',
    'access/index.js': 'export const grant = (router, routes) => routes.forEach((route) => router.addRoute(route))',
  })
  expect(scan.routes.map(({ app, path }) => app + path).join(' ')).toBe(
    'office/ office/* office/staff office/staff/rota till/',
  )
})

test('a handler given to Express with use is a route, and middleware is not', () => {
  const scan = scanned({
    'server.js': `${express}const { createHandler } = require('graphql-http/lib/use/express')
      app.use('/query', createHandler({}))
      app.use('/alive', (req, res) => res.send('yes'))
      app.use('/files(?!/old)/:name', (req, res, next) => (ok ? res.sendFile(file) : next(new Error())))
      app.use('/cached', (req, res, next) => (hit ? res.json(hit) : next()))
      app.use('/closed', (req, res) => res.status(403).send('no'))
      app.use('/api', (req, res) => { res.statusCode = 404; res.end() })
      app.use('/api', (error, req, res, next) => res.json(error))
      app.use('/assets', express.static('public'))`,
  })
  expect(scan.patterns).toBe('/alive /files/:name /query')
  expect(scan.at('/alive').methods).toEqual(['ALL'])
})

test('a star after a word takes the paths below it', () => {
  const scan = scanned({
    'src/main.jsx': `${react}render(<Router history={history}><Route path="/cards*" component={Cards} /></Router>)`,
  })
  const paths = ['/cards', '/cards/new', '/cart'].map((url) => routeMatcher(scan.routes)(url)?.path)
  expect(paths).toEqual(['/cards', '/cards', undefined])
})

test('routes that name their page by a key, and reach the router through a store', () => {
  const scan = scanned({
    'src/main.js': `${vue}import './table'
      createRouter({ routes: [{ path: '/', component: Home }] }).addRoute(useStore().next)`,
    'src/table.js': `export const pages = [{ name: 'stock', path: '/stock', component: 'page.stock' }]
      export const fields = [{ path: '/owner/name', component: 'TextInput' }]`,
  })
  expect(scan.patterns).toBe('/ /stock')
})
