import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { findRoutes } from '../src/source/routes/find-routes.ts'
import { SourceTree } from '../src/source/tree/source-tree.ts'
import { scanned, sourceApp } from './support/source-app.js'

const router = `import { BrowserRouter, Navigate, Redirect, Route, Routes, Switch, createBrowserRouter,
  createRoutesFromElements, useRouteMatch, useRoutes } from 'react-router-dom'
  import React, { lazy, useMemo } from 'react'\n`
const page = 'export default function Page() { return <p /> }'

test('objects, with paths from enums, aliases, barrels, JSON and functions', () => {
  const scan = scanned(
    {
      'tsconfig.json': '{ "extends": ["missing/tsconfig", "./config/base"], /* a comment */ }',
      'config/base.json': '\ufeff{ "compilerOptions": { "paths": { "#nav/*": ["../src/shared/nav/*"] } } }',
      'src/shared/nav/index.ts': `export * from './other'; export * from './paths.js'`,
      'src/shared/nav/other.ts': `export { default as docs } from './docs.json'`,
      'src/shared/nav/docs.json': '{ "pages": ["intro", "faq"] }',
      'src/shared/nav/paths.ts': `export enum Area { Shop = 'shop', Cart = \`\${Shop}/cart\` }
        export namespace Admin { export const root = '/admin' }
        export class Links { static readonly help = '/help' }
        export const paths = Object.freeze({ item: (id = ':id') => [Area.Shop, id].join('/') } as const)`,
      'src/pages/index.ts': `export { default as Shop } from './Shop'`,
      'src/pages/Shop.tsx': page,
      'src/pages/Cart.tsx': page,
      'src/pages/Item.tsx': page,
      'src/admin.tsx': `import { Admin } from '#nav/index'
        export default { path: Admin.root, element: <RequireAuth />, children: [{ index: true, element: <i /> }, { path: 'users/:id?' }] }`,
      'src/main.tsx': `${router}import { Area, Links, paths, docs } from '#nav/index'
        import { Shop } from '@/pages'
        import admin from './admin'
        const Loadable = (Inner) => (props) => <React.Suspense><Inner {...props} /></React.Suspense>
        const Cart = Loadable(lazy(() => import('./pages/Cart')))
        const make = (client) => createBrowserRouter([
          { element: <Frame />, children: [
            { index: true, element: <Navigate to="shop" /> },
            { path: Area.Shop, Component: Shop },
            { path: Area.Cart, element: <AuthGuard><Cart /></AuthGuard> },
            { path: paths.item(), lazy: async () => ({ Component: (await import('./pages/Item')).default }) },
            { path: 'docs', children: docs.pages.map((path) => ({ path, element: <i /> })) },
          ] },
          ...(import.meta.env.DEV ? [{ path: Links.help }] : []),
          false && { path: '/never' },
          admin,
          { path: '*', element: <i /> },
        ])
        export const App = () => <RouterProvider router={useMemo(() => make(useClient()), [])} />`,
      'src/menu.ts': `export const menu = [{ path: '/not-a-route', component: Icon }]`,
      'src/main.test.tsx': `${router}createBrowserRouter([{ path: '/only-in-a-test' }])`,
    },
    ['vite'],
  )
  expect(scan.patterns).toBe('/ /* /admin /admin/users/:id? /docs/faq /docs/intro /help /shop /shop/:id /shop/cart')
  expect(scan.apps).toMatchObject([{ dir: '.', framework: 'react-router', port: 5173 }])
  expect(scan.at('/shop').file).toBe('src/pages/Shop.tsx')
  expect(scan.at('/shop/:id').file).toBe('src/pages/Item.tsx')
  expect(scan.at('/shop/cart')).toMatchObject({ file: 'src/pages/Cart.tsx', guards: ['AuthGuard'] })
  expect(scan.at('/admin/users/:id')).toMatchObject({ guards: ['RequireAuth'], params: ['id'] })
  expect(scan.at('/').kind).toBe('redirect')
  expect(scan.unresolved).toEqual([])
})

test('descendant routes get the path of the route above, and only that', () => {
  const scan = scanned({
    'src/index.jsx': `${router}import App from './App'
      createRoot(root).render(<BrowserRouter><App /></BrowserRouter>)`,
    'src/App.jsx': `${router}import Users from './Users'
      import Teams from './Teams'
      import { WithNotFound } from './WithNotFound'
      const Admin = lazy(() => import('./Admin').then((module) => ({ default: module.Admin })))
      export default function App() {
        const { user, loading } = useAuth()
        if (loading) return <Spinner />
        return <WithNotFound>
          <Route path="/login" element={<Login />} />
          {user && <Route path="users/*" element={<Users />} />}
          <Route element={<Protected />}><Route path="/admin/*" element={<Admin />} /></Route>
          <Route path="teams/*" element={<Teams />} />
        </WithNotFound>
      }`,
    'src/WithNotFound.jsx': `${router}export const WithNotFound = ({ children }) => <Routes>{children}<Route path="*" element={<i />} /></Routes>`,
    'src/Users.jsx': `${router}export default React.memo(() => useRoutes([{ index: true }, { path: ':id' }]))`,
    'src/Admin.jsx': `import Inner from './AdminRoutes'; export const Admin = () => <Shell><Inner /></Shell>`,
    'src/AdminRoutes.jsx': `${router}import { WithNotFound } from './WithNotFound'
      const tabs = [{ path: '/logs', area: 'admin' }, { path: '/signup', area: 'public' }]
      export default () => <WithNotFound>{tabs.map(({ path, area }) => { if (area === 'admin') return <Route path={path} /> })}</WithNotFound>`,
    'src/Teams.jsx': `import Tabs from './TeamTabs'; export default () => <Library body={Tabs} />`,
    'src/TeamTabs.jsx': `${router}export default () => <Routes><Route path="members" element={<i />} /></Routes>`,
    'src/App.old.jsx': `${router}export default () => <Routes><Route path="/gone" /></Routes>`,
  })
  expect(scan.patterns).toBe('/* /admin/* /admin/logs /login /teams/members /users /users/:id')
  expect(scan.at('/admin/logs').guards).toEqual(['Protected'])
})

test('version 5: wrappers, classes, match.path and lists of paths', () => {
  const scan = scanned({
    'src/PrivateRoute.js': `${router}export default connect(pick)(({ component: Page, user, ...rest }) =>
      <Route {...rest} render={(props) => (user ? <Page {...props} /> : <Redirect to="/login" />)} />)`,
    'src/Topics.js': `${router}import PrivateRoute from './PrivateRoute'
      export default function Topics() {
        const { path } = useRouteMatch()
        return <Switch><PrivateRoute path={\`\${path}/:topic(\\\\d+)\`} component={Topic} /></Switch>
      }`,
    'src/Shop.js': `${router}export default class extends React.Component {
      state = { ready: false }
      render() { return this.state.ready ? <Route path={this.props.match.url + '/cart'} component={Cart} /> : null }
    }`,
    'src/App.js': `${router}import PrivateRoute from './PrivateRoute'
      import Topics from './Topics'
      import Shop from './Shop'
      class App extends React.Component {
        render() {
          return <BrowserRouter basename={process.env.PUBLIC_URL}><Switch>
            <Route exact path="/(all|mine)?"><Feed /></Route>
            <Route path={['/login', '/signin']} component={Login} />
            <Route path="/@:user" component={Profile} />
            <PrivateRoute path="/topics" component={Topics} />
            <Route path="/shop" component={Shop} />
            <Route component={NotFound} />
          </Switch></BrowserRouter>
        }
      }
      export default App`,
  })
  expect(scan.patterns).toBe('/ /@:user /all /login /mine /shop /shop/cart /signin /topics /topics/:topic')
  expect(scan.at('/topics')).toMatchObject({ file: 'src/Topics.js', guards: ['PrivateRoute'] })
  expect(scan.at('/topics').declaredAt.file).toBe('src/App.js')
  expect(scan.unresolved).toEqual([])
})

test('a recursive helper, elements for a data router, and a basename', () => {
  const scan = scanned({
    'src/main.tsx': `${router}const table = [{ path: 'a', items: [{ path: 'b', items: [{ path: 'a' }] }] }, { path: 'b' }]
      const draw = (list) => list?.map(({ path, items }) => <Route path={path} element={<i />}>{items && draw(items)}</Route>)
      createBrowserRouter(createRoutesFromElements(<>{draw(table)}</>), { basename: '/app' })`,
  })
  expect(scan.patterns).toBe('/app/a /app/a/b /app/a/b/a /app/b')
})

test('a path that only run time knows is reported and not guessed', () => {
  const scan = scanned({
    'src/broken.tsx': `${router}<Routes><Route path="/x"`,
    'src/main.tsx': `${router}import './broken'
      export default () => <Routes>
        <Route path={window.base} element={<i />}><Route path="child" /></Route>
        <Route path="/known" />
      </Routes>`,
  })
  expect(scan.patterns).toBe('/known')
  expect(scan.unresolved).toEqual([{ file: 'src/main.tsx', line: 6 }])
  expect(scan.skipped).toMatchObject([{ file: 'src/broken.tsx' }])
})

test('code that never ends, or grows without bound, costs only its own routes', () => {
  const scan = scanned({
    'src/loop.jsx': `${router}let list = [1]; for (let i = 0; i < 99; i++) list = [...list, ...list]; useRoutes(list)`,
    'src/deep.jsx': `${router}const f = (n) => f(n + 1) + f(n + 2) + f(3) + f(4) + f(5) + f(6) + f(7); useRoutes(f(0))`,
    'src/cycle.jsx': `${router}const a = { path: '/a', element: <i />, children: [] }; a.children.push(a); while (true) {}; useRoutes([a])`,
    'src/main.jsx': `${router}import './loop'; import './deep'; import './cycle'; useRoutes([{ path: '/fine' }])`,
  })
  expect(scan.patterns).toBe('/a /fine')
  expect(scan.skipped.map(({ file }) => file).sort()).toEqual(['src/deep.jsx', 'src/loop.jsx'])
})

test('any tree of routes is read the same as objects, as elements and as descendant components', async () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.uniqueArray(
      fc.record({
        path: fc.constantFrom('a', 'b', ':id', 'c/d'),
        children: fc.oneof({ maxDepth: 2 }, fc.constant([]), tie('tree')),
      }),
      { selector: ({ path }) => path, minLength: 1, maxLength: 3 },
    ),
  }))
  const paths = (list, above = '') =>
    list.flatMap(({ path, children }) => (children.length ? paths(children, `${above}/${path}`) : `${above}/${path}`))
  const elements = (list) =>
    list.map(({ path, children }) => `<Route path="${path}">${elements(children)}</Route>`).join('')
  const components = (list, name) => {
    const routes = list.map(({ path, children }, i) =>
      children.length ? `<Route path="${path}/*" element={<${name}${i} />} />` : `<Route path="${path}" />`,
    )
    const inner = list.map(({ children }, i) => (children.length ? components(children, name + i) : ''))
    return `function ${name}() { return <Routes>${routes.join('')}</Routes> }\n${inner.join('')}`
  }
  const project = sourceApp({})
  await fc.assert(
    fc.property(tree, (list) => {
      for (const code of [
        `useRoutes(${JSON.stringify(list)})`,
        `export default () => <Routes>${elements(list)}</Routes>`,
        components(list, 'App'),
      ]) {
        project.write({ 'main.jsx': router + code })
        expect(findRoutes(new SourceTree(project.dir)).routes.map(({ path }) => path)).toEqual(paths(list).sort())
      }
    }),
    { seed: 7, numRuns: 40 },
  )
})

test('idioms of admin templates: a table drawn by a layout, lodash, createElement and a wrapped Route', () => {
  const scan = scanned({
    'jsconfig.json': '{ "compilerOptions": { "baseUrl": "src" } }',
    'src/routes.js': `export default [{ layout: '/admin', path: '/icons', view: Icons }, { collapse: true, views: [{ layout: '/admin', path: '/maps' }] },
      { layout: '/auth', path: '/login' }]`,
    'src/Traced.js': `${router}export default window.tracing ? withTracing(Route) : Route`,
    'src/Admin.js': `${router}import routes from 'routes.js'; import _ from 'lodash'; import TracedRoute from './Traced'
      function Admin(props) {
        const { ready } = { ready: false, ...props }
        const draw = (list) => _.map(list, (item) => {
          if (item.collapse) return draw(item.views)
          return item.layout === '/admin' ? <TracedRoute path={item.layout + item.path} component={item.view} /> : null
        })
        return ready && <Switch>{draw(routes)}{React.createElement(Route, { path: '/admin/plain' })}</Switch>
      }
      export default withStyles(styles)(Admin)`,
    'src/index.js': `${router}import Admin from 'Admin'
      ReactDOM.render(<Switch><Route path="/admin" render={(props) => <Admin {...props} />} /></Switch>, root)`,
  })
  expect(scan.patterns).toBe('/admin /admin/icons /admin/maps /admin/plain')
  expect(scan.at('/admin').file).toBe('src/Admin.js')
})

test('a page that renders the routes above it again is followed once', () => {
  const scan = scanned({
    'main.jsx': `${router}const Modal = () => <App />
      const App = () => <Routes><Route path="home" element={<i />} /><Route path="photo/*" element={<Modal />} /></Routes>`,
  })
  expect(scan.patterns).toBe('/home /photo/home')
})

const imports = `import { useState } from 'react'; import { Route, Routes, Switch } from 'react-router-dom'\n`

test('a component with a path of its own is no route, even one that renders itself', () => {
  const scan = scanned({
    'src/App.jsx': `${imports}
      const Folder = ({ path, items }) => <ul>{[items[0]].map((item) => <Folder path={item.path} items={[item]} />)}</ul>
      const NavRoute = ({ path }) => <a href={path} />
      export default () => <Routes><Route path="/files" element={<><Folder path="" items={load()} /><NavRoute path="/link" /></>} /></Routes>`,
  })
  expect(scan).toMatchObject({ patterns: '/files', skipped: [] })
})

test('routes kept in state, behind Loadable, and below a route with two paths', () => {
  const scan = scanned({
    'src/App.jsx': `${imports}import Loadable from 'react-loadable'
      const Admin = Loadable({ loader: () => import('./Admin') })
      export default function App() {
        const [pages] = useState([...new Set(['/a', '/b'])])
        return <Switch>{pages.map((url) => <Route path={url} component={Page} />)}<Route path="/admin" component={Admin} /></Switch>
      }`,
    'src/Admin.jsx': `${imports}export default ({ match }) =>
      <Route path={[match.path + '/new', match.path + '/:id']} render={(props) => <Editor {...props} />} />`,
  })
  expect(scan.patterns).toBe('/a /admin /admin/:id /admin/new /b')
})

test.each([
  ['a data router', (routes) => `createBrowserRouter(createRoutesFromElements(<>${routes}</>))`],
  ['a router element', (routes) => `render(<BrowserRouter><Routes>${routes}</Routes></BrowserRouter>)`],
])('%s with only relative paths is still the top', (_, router) => {
  const scan = scanned({
    'src/main.jsx': `import { BrowserRouter, createBrowserRouter, createRoutesFromElements, Route, Routes } from 'react-router-dom'
      import Shop from './Shop'; import './Plugin'
      ${router('<Route path="login" element={<Login />} /><Route path="shop/*" element={<Shop />} />')}`,
    'src/Shop.jsx': `${imports}export default () => <Routes><Route path="/cart" element={<Cart />} /></Routes>`,
    'src/Plugin.jsx': `${imports}export default () => <Routes><Route path="/plugin/*" element={<Frame />} /></Routes>`,
  })
  expect(scan.patterns).toBe('/login /plugin/* /shop/cart')
})

const cart = `${imports}export const Shop = () => <Routes><Route path="/cart" element={<Cart />} /></Routes>\nexport default Shop`

test.each([
  ['a promise', `const Page = lazy(() => new Promise((done) => import('./Shop').then(done)))`, '<Page />'],
  ['a named lazy import', `const { Page } = Object.create({ Page: lazy(() => import('./Shop')) })`, '<Page />'],
  ['a prop of a library', `import Shop from './Shop'`, '<Gate render={() => <Shop />} />'],
  ['five files', `import Page from './1'`, '<Page />'],
])('descendant routes with a leading slash keep their prefix behind %s', (_, declaration, element) => {
  const chain = [1, 2, 3, 4, 5].map((n) => [
    `src/${n}.jsx`,
    `import Next from './${n < 5 ? n + 1 : 'Shop'}'; export default () => <Next />`,
  ])
  const scan = scanned({
    ...Object.fromEntries(chain),
    'src/Shop.jsx': cart,
    'src/App.jsx': `${imports}${declaration}\nexport default () => <Routes><Route path="/shop/*" element={${element}} /></Routes>`,
    'src/helpers.jsx': `${imports}import { render } from '@testing-library/react'
      export const show = (page) => render(<Routes><Route path="/stage" element={page} /></Routes>)`,
  })
  expect(scan.patterns).toBe('/shop/cart')
})

test('routes handed down through a context', () => {
  const scan = scanned({
    'src/App.jsx': `import { createContext, useContext } from 'react'; import { BrowserRouter, useRoutes } from 'react-router-dom'
      const Site = createContext()
      const Body = () => useRoutes(useContext(Site).routes)
      export default () => <Site.Provider value={{ routes: [{ path: 'news', element: <News /> }] }}><BrowserRouter><Body /></BrowserRouter></Site.Provider>`,
  })
  expect(scan.patterns).toBe('/news')
})

test("a plugin's tabs, below a path that only run time knows, are left out", () => {
  const scan = scanned({
    'src/Shell.jsx': `${imports}import { BrowserRouter } from 'react-router-dom'
      export default ({ plugins: [plugin] }) => <BrowserRouter><Routes>
        <Route path="/login" element={<Login />} /><Route path={plugin.path} element={plugin.page} /></Routes></BrowserRouter>`,
    'src/plugin/index.jsx': `${imports}export default () => <Routes><Route path="jobs" element={<Jobs />} /></Routes>`,
  })
  expect(scan.patterns).toBe('/login')
  expect(scan.unresolved.map(({ file }) => file)).toContain('src/plugin/index.jsx')
})

test('each router of an app has its own base, also one that is chosen at run time', () => {
  const scan = scanned({
    'src/main.jsx': `${router}import { HashRouter } from 'react-router-dom'; import Pages from './Pages'
      const Router = window.pretty ? BrowserRouter : HashRouter
      render(<Router><Switch><Redirect path="/old" to="/shop" /></Switch><Pages /></Router>)`,
    'src/Pages.jsx': `${router}export default () => <Route path="/shop" component={Shop} />`,
    'src/help.jsx': `${router}render(<BrowserRouter basename="/help"><Route path="/faq" component={Faq} /></BrowserRouter>)`,
  })
  expect(scan.patterns).toBe('/help/faq /old /shop')
})

test('routes that an effect puts in a state, for a router that a library wraps', () => {
  const scan = scanned({
    'src/main.jsx': `${router}import { useEffect, useState } from 'react'; import { wrap } from 'tracing'
      import { load } from './load'
      const tracedCreateRouter = wrap(createBrowserRouter)
      function Main() {
        const [routes, setRoutes] = useState([])
        useEffect(() => { if (window.ready) setRoutes(load()) }, [])
        return <Provider router={tracedCreateRouter(routes)} />
      }
      render(<Main />)`,
    'src/load.jsx': `export const load = () => ['a', 'b'].map((path) => ({ path, element: <p /> }))`,
  })
  expect(scan.patterns).toBe('/a /b')
})

test('a function that maps a table is followed to its deepest route', () => {
  const scan = scanned({
    'src/main.jsx': `${router}
      const guarded = (routes) => routes.map((route) => ({ ...route, children: route.children && guarded(route.children) }))
      createBrowserRouter(guarded(${"[{ path: 'a', children: ".repeat(11)}[{ path: 'end', element: <p /> }]${' }]'.repeat(11)}))`,
  })
  expect(scan.patterns).toBe(`${'/a'.repeat(11)}/end`)
})

test('a costly component that every page shares does not use up the budget', () => {
  const scan = scanned({
    'src/main.jsx': `${router}
      function Editor() {
        let sum = 0
        for (let i = 0; i < 900; i++) sum += i
        return <p>{sum}</p>
      }
      createBrowserRouter([${Array.from({ length: 100 }, (_, i) => `{ path: 'p${i}', element: <Editor /> }`)}])`,
  })
  expect(scan.routes).toHaveLength(100)
  expect(scan.skipped).toEqual([])
})

const areas = {
  'src/App.jsx': `${router}import Admin from './admin/Admin'
    export default ({ adminRoutes }) => <BrowserRouter>
      <Route path="/admin" render={(props) => <Admin {...props} routes={adminRoutes} />} /></BrowserRouter>`,
  'src/admin/Admin.jsx': `${router}export default ({ match, routes }) =>
    routes.map(({ path, component }) => <Route path={match.url + path} component={component} />)`,
  'src/admin/table.js': `export default [{ path: '/users', component: () => null }]`,
}

test('a table that the entry hands down as a prop gets the prefix of the area that shows it', () => {
  const main = `import App from './App'; import table from './admin/table'; render(<App adminRoutes={table} />)`
  expect(scanned({ ...areas, 'src/main.jsx': main }).patterns).toBe('/admin /admin/users')
})

test('a table that cannot be traced is left out when only a prefixed path could take it', () => {
  const main = `import App from './App'; import table from './admin/table'; import { boot } from 'shell'; boot(App, table)`
  const scan = scanned({ ...areas, 'src/main.jsx': main })
  expect(scan).toMatchObject({ patterns: '/admin', unresolved: [{ file: 'src/admin/Admin.jsx' }] })
})
