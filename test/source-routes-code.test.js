import { expect, test } from 'vitest'
import { scanned } from './support/source-app.js'

test('Vue Router: children, aliases, globbed modules and routes added later', () => {
  const scan = scanned({
    'vite.config.ts': `export default defineConfig(({ mode }) => ({ server: { port: 4100 } }))`,
    'src/views/User.vue': '',
    'src/router/modules/shop.ts': `export default { path: '/shop', component: Layout, redirect: '/shop/list',
      children: [{ path: 'list', component: List }, { path: 'https://example.com/help' }] }`,
    'src/router/index.ts': `import { createRouter, createWebHashHistory } from 'vue-router'
      const modules = import.meta.glob(['./modules/**/*.ts', '!**/skip.ts'], { eager: true })
      const routes = []
      Object.keys(modules).forEach((key) => {
        const found = modules[key].default || {}
        routes.push(...(Array.isArray(found) ? found : [found]))
      })
      const view = (name) => () => import(\`/@/views/\${name}.vue\`)
      const router = createRouter({ history: createWebHashHistory(), routes: [...routes,
        { path: '/user/:id(\\\\d+)', name: 'user', component: view('User'), meta: { requiresAuth: true }, children: [
          { path: 'posts', alias: 'articles', component: Posts }, { path: '/me', component: Me }] },
        { path: '/:pathMatch(.*)*', component: Missing }] })
      router.addRoute('user', { path: 'badges', component: Badges })
      export default router`,
    'src/router/modules/skip.ts': `export default { path: '/skipped' }`,
  })
  expect(scan.patterns).toBe(
    '/:pathMatch* /me /shop /shop/list /user/:id /user/:id/articles /user/:id/badges /user/:id/posts',
  )
  expect(scan.at('/user/:id').file).toBe('src/views/User.vue')
  expect(scan.at('/user/:id/badges').guards).toEqual(['requiresAuth'])
  expect(scan.at('/:pathMatch').kind).toBe('fallback')
  expect(scan.apps).toEqual([{ dir: '.', framework: 'vue-router', port: 4100, hash: true }])
})

test('Vue Router 3, with routes that reach it through a store', () => {
  const scan = scanned({
    'src/main.js': `import './permission'`,
    'src/permission.js': `import router from './router'
      router.beforeEach(async () => router.addRoutes(await store.dispatch('routes')))`,
    'src/router/tables.js': `export default { path: '/table', component: Layout, children: [{ path: 'drag', component: Drag }] }`,
    'src/router/unused.js': `export default { path: '/unused', component: Layout }`,
    'src/router/index.js': `import Router from 'vue-router'
      import tables from './tables'
      export const always = [{ path: '/login', component: Login }]
      export const byRole = [{ path: '/roles', component: Roles, meta: { roles: ['admin'] } }, tables]
      const create = () => new Router({ mode: 'history', routes: always })
      export default create()`,
  })
  expect(scan.patterns).toBe('/login /roles /table /table/drag')
})

const angular = `import { NgModule } from '@angular/core'; import { RouterModule, provideRouter } from '@angular/router'\n`
const routing = (name, call, routes) =>
  `${angular}const routes = ${routes}\n@NgModule({ imports: [RouterModule.${call}(routes)] }) export class ${name} {}`

test('Angular modules, lazy and eager', () => {
  const scan = scanned({
    'angular.json': '{ "projects": { "a": { "architect": { "serve": { "options": { "port": 4300 } } } } } }',
    'tsconfig.json': '{ "compilerOptions": { "baseUrl": "src" } }',
    'src/main.ts': `import './app/app.module'`,
    'src/app/app.module.ts': `${angular}import { Root } from './routing'; import { Home } from './home.module'
      @NgModule({ imports: [Home, Root], bootstrap: [App] }) export class AppModule {}`,
    'src/app/home.module.ts': routing('Home', 'forChild', `[{ path: 'home', component: HomePage }]`),
    'src/app/routing.ts': routing(
      'Root',
      'forRoot',
      `[{ path: 'admin', canActivate: [AuthGuard], loadChildren: () => import('app/admin/admin.module').then((m) => m.Admin) },
        { path: 'old', loadChildren: './old.module#Old' },
        { path: 'chat', outlet: 'side', component: Chat },
        { path: '', redirectTo: 'home' }, { path: '**', component: Missing }]`,
    ),
    'src/app/old.module.ts': routing('Old', 'forChild', `[{ path: ':id', component: Page }]`),
    'src/app/admin/admin.module.ts': `${angular}import { Routing } from './routing'
      const modules = [Routing]
      @NgModule({ imports: [Common, ...modules] }) export class Admin {}`,
    'src/app/admin/routing.ts': routing(
      'Routing',
      'forChild',
      `[{ path: '', component: Shell, children: [{ path: 'users', component: Users }] }]`,
    ),
    'src/app/unloaded/index.ts': routing('Unloaded', 'forChild', `[{ path: 'nowhere', component: Page }]`),
  })
  expect(scan.patterns).toBe('/ /* /admin /admin/users /home /old/:id')
  expect(scan.at('/admin/users').guards).toEqual(['AuthGuard'])
  expect(scan.unresolved).toMatchObject([{ file: 'src/app/unloaded/index.ts' }])
  expect(scan.apps[0].port).toBe(4300)
})

test('standalone Angular, across the libraries of a monorepo', () => {
  const scan = scanned({
    'tsconfig.base.json': '{ "compilerOptions": { "paths": { "@org/books": ["libs/books/src/index.ts"] } } }',
    'libs/books/src/index.ts': `export * from './routes'`,
    'libs/books/src/routes.ts': `export const BOOKS = [{ path: ':isbn', loadComponent: () => import('./book').then((m) => m.Book) }]`,
    'libs/books/src/book.ts': 'export class Book {}',
    'apps/shop/project.json': '{}',
    'apps/shop/src/router.ts': 'export const notAngulars = true',
    'apps/shop/src/cart.routes.ts': `export default [{ path: '', component: Cart }] satisfies Routes`,
    'apps/shop/src/main.ts': `${angular}bootstrapApplication(App, { providers: [provideRouter([
      { path: 'books', loadChildren: async () => (await import('@org/books')).BOOKS },
      { path: 'cart', loadChildren: () => import('./cart.routes') }])] })`,
  })
  expect(scan.patterns).toBe('/books/:isbn /cart')
  expect(scan.at('/books/:isbn')).toMatchObject({ app: 'apps/shop', file: 'libs/books/src/book.ts' })
})

test('Express in CommonJS: mounts, chains, tables and folders', () => {
  const scan = scanned({
    '.env.example': 'API_PREFIX=/api\nSECRET=x',
    'views/home.ejs': '<form action="/search"><input name="q" required></form>',
    'app.js': `const express = require('express'), fs = require('fs'), path = require('path')
      const app = express()
      app.get('env')
      app.options('*', cors())
      app.get(['/', '/home'], (req, res) => res.render('home'))
      app.use(process.env.API_PREFIX + '/v1', limiter, require('./routes'))
      app.use(settings.unknown, require('./routes/lost'))
      fs.readdirSync(path.join(__dirname, 'plugins')).filter((file) => file.endsWith('.js')).forEach((file) => {
        require(path.join(__dirname, 'plugins', file))(app, '/' + path.basename(file, '.js'))
      })
      db.connect().then(() => app.listen(process.env.PORT || 4000))`,
    'routes/index.js': `const router = require('express').Router()
      for (const { path, route } of [{ path: '/users', route: require('./users') }]) router.use(path, route)
      module.exports = router`,
    'routes/users.js': `const { Router } = require('express')
      const router = (module.exports = new Router())
      router.post('/', create)
      router.use(requireAuth)
      router.route('/:id').get(show).delete(remove)
      router.get('/files/*path', list).get('/tags{/:tag}', list)
      client.get('/not/a/route', options)`,
    'routes/lost.js': `module.exports = require('express').Router().get('/lost', show)`,
    'routes/index.old/index.js': `module.exports = require('express').Router().get('/unmounted', show)`,
    'plugins/status.js': `module.exports = (app, prefix) => app.get(\`\${prefix}/now\`, show)`,
  })
  expect(scan.patterns).toBe(
    '/ /api/v1/users /api/v1/users/:id /api/v1/users/files/:path+ /api/v1/users/tags/:tag? /home /status/now',
  )
  expect(scan.at('/api/v1/users')).toMatchObject({ methods: ['POST'], guards: [], kind: 'api' })
  expect(scan.at('/api/v1/users/:id')).toMatchObject({ methods: ['GET', 'DELETE'], guards: ['requireAuth'] })
  expect(scan.at('/')).toMatchObject({ kind: 'page', forms: [{ action: '/search', fields: [{ name: 'q' }] }] })
  expect(scan.unresolved.map(({ file }) => file).sort()).toEqual(['routes/index.old/index.js', 'routes/lost.js'])
  expect(scan.apps[0].port).toBe(4000)
})

test('Express apps from one factory, some mounted on another', () => {
  const scan = scanned({
    'make.js': `module.exports = () => require('express')().use(json())`,
    'admin.js': `exports.init = (settings) => { const app = require('./make')(); app.get('/flows', list).get('/nodes', list); return app }`,
    'index.js': `exports.init = (settings) => {
      var app = require('./make')()
      if (settings.admin) { var admin = require('./admin').init(settings) }
      app.get('/login', show).use('/admin', admin)
    }`,
  })
  expect(scan.patterns).toBe('/admin/flows /admin/nodes /login')
})

test('Express in TypeScript: classes, factories and loaders', () => {
  const scan = scanned({
    'src/config.ts': `if (!process.env.DB) throw new Error('set DB'); export default { api: { prefix: '/api' } }`,
    'src/base.ts': `import { Router } from 'express'
      export abstract class Base { router = Router(); constructor(public path: string) { this.init() } }`,
    'src/users.ts': `import { Base } from './base'
      export class Users extends Base {
        constructor() { super('/users') }
        private init() { this.router.get(\`\${this.path}/:id(\\\\d+)\`, passport.authenticate('jwt'), this.show) }
      }`,
    'src/auth.ts': `import { Router } from 'express'
      const route = Router()
      export default (app: Router) => { app.use('/auth', route); route.post('/signin', handle) }`,
    'src/loader.ts': `import * as express from 'express'; import config from '@/config'; import auth from './auth'
      const api = (controllers) => { const app = express.Router(); auth(app); controllers.forEach((c) => app.use('/', c.router)); return app }
      export default async ({ app, controllers }) => { app.use(config.api.prefix, api(controllers)) }`,
    'src/server.ts': `import express from 'express'; import { Users } from './users'
      async function main() { const app = express(); await (await import('./loader')).default({ app, controllers: [new Users()] }) }
      main()`,
  })
  expect(scan.patterns).toBe('/api/auth/signin /api/users/:id')
  expect(scan.at('/api/users/:id').guards).toEqual(['passport.authenticate'])
})

const server = `const express = require('express'), fs = require('fs'), path = require('path'), app = express()\n`
const listing = `module.exports = require('express').Router().get('/', list)`

test.each([
  [
    'glob',
    `require('glob').sync(__dirname + '/api/v1/*.js').forEach((file) => app.use('/v1/' + path.parse(file).name, require(file)))`,
  ],
  [
    'a callback',
    `fs.readdir('./api/v1', (error, [file]) => app.use('/v1/' + file.slice(0, -3), require('./api/v1/' + file)))`,
  ],
  [
    'require-dir',
    `for (const [name, router] of Object.entries(require('require-dir')('./api/v1'))) app.use('/v1/' + name, router)`,
  ],
  [
    'a walk',
    `(function mount(dir, prefix) {
      for (const entry of fs.readdirSync(dir, { withFileTypes: true })) {
        const file = path.join(dir, entry.name), url = prefix + '/' + path.parse(file).name
        if (entry.isDirectory()) mount(file, url)
        else if (fs.statSync(file).isFile()) app.use(url, require(file))
      }
    })(path.join(process.cwd(), 'api'), '')`,
  ],
  ['a setting', `app.use(require('config').get('urls.cats'), require('./api/v1/cats'))`],
  ['a Map', `new Map().set('/v1/cats', require('./api/v1/cats')).forEach((router, url) => app.use(url, router))`],
  ['a container', `app.use('/v1/cats', container.resolve(class { router = require('./api/v1/cats') }).router)`],
  [
    'a schema',
    `const { z } = require('zod'); app.use(z.object({ AT: z.string().default('/v1/cats') }).parse(process.env).AT, require('./api/v1/cats'))`,
  ],
  ['finally', `try { connect() } finally { app.use('/v1/cats', require('./api/v1/cats')) }`],
  ['a borrowed method', `app.get.call(app, '/v1/cats', list)`],
])('Express routers mounted through %s', (_, code) => {
  const scan = scanned({
    'server/package.json': '{}',
    'server/config/default.json': '{ "urls": { "cats": "/v1/cats" } }',
    'server/app.js': `${server};${code}`,
    'server/api/v1/cats.js': listing,
  })
  expect(scan.patterns).toBe('/v1/cats')
})

test('start-up code that computes without end does not hide the mounts after it', () => {
  const endless = `for (let i = 0; i < 999; i++) for (let j = 0; j < 999; j++) count(i + j)`
  const files = { 'db.js': `exports.migrate = () => { ${endless} }`, 'cats.js': listing }
  const after = (code) =>
    scanned({ ...files, 'app.js': `${code}\nrequire('express')().use('/cats', require('./cats')) // express()` })
  expect(after(`require('./db').migrate()`)).toMatchObject({ patterns: '/cats', skipped: [] })
  // Where the app itself is cut short, the router's prefix is not known, and is not taken to be none.
  expect(after(endless)).toMatchObject({ patterns: '', unresolved: [{ file: 'cats.js' }] })
})

test('Angular routes from a ROUTES provider and from resetConfig', () => {
  const scan = scanned({
    'src/main.ts': `${angular}provideRouter([{ path: 'shop', loadChildren: () => import('./shop').then((m) => m.Shop) }])
      class Flags { constructor(private router: Router) {}
        enable() { this.router.resetConfig([...this.router.config, { path: 'beta', component: Beta }]) } }`,
    'src/shop.ts': `${angular}import { ROUTES } from '@angular/router'
      @NgModule({ imports: [RouterModule.forChild([])],
        providers: [{ provide: ROUTES, deps: [Tabs], useFactory: (tabs) => [{ path: 'cart', component: Cart }] }] })
      export class Shop {}`,
  })
  expect(scan.patterns).toBe('/beta /shop/cart')
})

test('aliases that only the bundler config knows', () => {
  const scan = scanned({
    'vite.config.js': `import { fileURLToPath, URL } from 'node:url'
      export default { resolve: { alias: [{ find: '@urls', replacement: fileURLToPath(new URL('./src/net/urls', import.meta.url)) }] } }`,
    'src/net/urls/shop.js': `export const CART = '/cart'`,
    'src/main.js': `import { createRouter } from 'vue-router'; import { CART } from '@urls/shop'
      createRouter({ routes: [{ path: CART, component: Cart }] })`,
  })
  expect(scan.patterns).toBe('/cart')
})

test('routes that pass through plugins, and a path kept in app.locals', () => {
  const scan = scanned({
    'main.js': `import { createRouter } from 'vue-router'; import plugins from 'virtual:plugins'
      createRouter({ routes: plugins.reduce((all, extend) => extend(all), [{ path: '/deck', component: Deck }]) })`,
    'server.js': `${server}app.locals.door = 'enter'; app.post('/' + app.locals.door, check)`,
  })
  expect(scan.patterns).toBe('/enter /deck')
})

test("TypeScript's own namespaces, imports and newer syntax are read", () => {
  const scan = scanned({
    'src/old.ts': `export = { path: '/old' }`,
    'src/data.json': '{ "path": "/data" }',
    'src/store.ts': `export @observed class Store { accessor open = false; static path = '/store' }`,
    'src/paths.ts': `export import old = require('./old')
      export namespace Paths.Shop { export const cart = '/cart' }
      export namespace Paths.Admin { export const users = '/users' }`,
    'src/main.ts': `import { createRouter } from 'vue-router'
      import data from './data.json' assert { type: 'json' }
      import defer * as lazy from './store'
      import { old, Paths } from './paths'
      import Admin = Paths.Admin
      const paths = [old.path, data.path, lazy.Store.path, Paths.Shop.cart, Admin.users]
      createRouter({ routes: paths.map((path) => ({ path, component: Page })) })`,
  })
  expect(scan).toMatchObject({ patterns: '/cart /data /old /store /users', skipped: [], unresolved: [] })
})

test('Express apps that are mounted through a virtual host and a lazy loader keep their prefixes', () => {
  const scan = scanned({
    'server.js': `const express = require('express'), vhost = require('vhost'), lazy = require('lazy-router')
      const app = express(), back = express()
      back.use('/api', lazy(() => Promise.resolve(require('./api')())))
      app.use('/back', vhost('*.test', back))
      app.listen(80)`,
    'api.js': `const express = require('express')
      module.exports = () => {
        const app = express()
        app.get('/posts{.:format}', list)
        return app
      }`,
  })
  expect(scan).toMatchObject({ patterns: '/back/api/posts /back/api/posts.:format', unresolved: [] })
})

test('an Express app that promises hand on, with paths from the config package and from lodash', () => {
  const scan = scanned(
    {
      'config/default.js': `module.exports = { users: { base: 'people' } }`,
      'server.js': `const express = require('express'), routes = require('./routes')
        const prepare = (site) => Promise.resolve(site)
        prepare(express()).then((site) => routes(site)).then((site) => site.listen(80))`,
      'routes.js': `const config = require('config'), _ = require('lodash'), merge = require('lodash/merge')
        module.exports = (site) => {
          const app = site
          const options = merge({}, { extras: { isOn: false, path: '/extra' } }, require('local-options'))
          for (const state of _.uniq(['new', 'old', 'new'])) app.get(\`/\${config.users.base}/\${state}\`, list)
          if (options.extras.isOn) app.get(options.extras.path, list)
          return app
        }`,
    },
    ['config'],
  )
  expect(scan).toMatchObject({ patterns: '/extra /people/new /people/old', unresolved: [] })
})

test('Express routes behind settings that only run time can tell', () => {
  const scan = scanned({
    'server.js': `const express = require('express'), env = require('settings').load()
      const modes = { full: ['show'] }, parts = {}
      for (const name of modes[env.MODE || 'full']) parts[name] = true
      const app = express()
      if (!env.HAS_KEY) env.SSO = false
      if (env.SSO === true) app.get('/sso', enter)
      for (const name of ['show']) if (parts[name]) require('./parts/' + name)(app)`,
    'parts/show.js': `module.exports = (app) => { app.all('/show/:view*', show) }`,
  })
  expect(scan.patterns).toBe('/show/:view* /sso')
})

test('Express routers behind add-ons, handlers that pass on, and prototypes', () => {
  const scan = scanned({
    'server.js': `const express = require('express'), { withAsync } = require('express-await')
      function Server() {
        this.app = require('express-sockets')(express()).app
        this.mount()
      }
      Server.prototype.mount = function () {
        const router = withAsync(express.Router())
        router.route('/users').get(list)
        this.app.use('/api', (req, res, next) => (isOn() ? router(req, res, next) : next()))
      }
      new Server()`,
  })
  expect(scan).toMatchObject({ patterns: '/api/users', unresolved: [] })
})

test('Vue paths that are worked out from file names, and tables that are copied', () => {
  const scan = scanned({
    'src/views/UserList.vue': '',
    'src/views/blog/[slug].vue': '',
    'src/main.js': String.raw`import { createRouter } from 'vue-router'
      const pathOf = (file) => /views(.+)\.vue/.exec(file)[1]
        .replace(/([a-z])([A-Z])/g, (_, end, start) => end + '-' + start)
        .replace(/\[(\w+)\]/, (_, name) => ':' + name).toLowerCase()
      const views = new Map(Object.entries(import.meta.glob('./views/**/*.vue')))
      const fixed = JSON.parse(JSON.stringify([{ path: '/old', redirect: '/user-list' }]))
      createRouter({ routes: [...fixed, ...Array.from(views, ([file, component]) => ({ path: pathOf(file), component }))] })`,
  })
  expect(scan).toMatchObject({ patterns: '/blog/:slug /old /user-list', unresolved: [] })
})
