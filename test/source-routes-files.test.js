import { expect, test } from 'vitest'
import { routeMatcher } from '../src/source/routes/match.ts'
import { scanned } from './support/source-app.js'

const empty = (folder, names) => Object.fromEntries(names.split(/\s+/).map((name) => [`${folder}/${name}`, '']))

test('Next.js app router', () => {
  const scan = scanned(
    {
      ...empty(
        'src/app',
        `page.tsx layout.tsx (shop)/cart/page.tsx docs/[[...slug]]/page.tsx files/[...path]/page.js build/page.tsx
        test/page.tsx photo/[id]/page.tsx feed/page.tsx feed/@modal/(..)photo/[id]/page.tsx feed/@side/stats/page.tsx
        @modal/[...rest]/page.tsx _lib/page.tsx %5Fraw/page.tsx cart/button.tsx blog/loading.tsx account/page.tsx admin/x/page.tsx`,
      ),
      'src/app/account/layout.tsx': `export default async () => { if (!(await session())) redirect('/login') }`,
      'src/app/api/items/route.ts': 'export const GET = list; export { create as POST }',
      'src/middleware.ts': `export { auth as middleware } from './auth'; export const config = { matcher: ['/admin/:path*'] }`,
    },
    ['next'],
  )
  expect(scan.patterns).toBe(
    '/ /_raw /account /admin/x /api/items /build /cart /docs/:slug* /feed /feed/stats /files/:path+ /photo/:id /test',
  )
  expect(scan.at('/photo/:id').file).toBe('src/app/photo/[id]/page.tsx')
  expect(scan.at('/api/items')).toMatchObject({ kind: 'api', methods: ['GET', 'POST'] })
  expect(scan.routes.flatMap(({ guards }) => guards)).toEqual(['src/app/account/layout.tsx', 'src/middleware.ts'])
})

test('Next.js pages in a monorepo, with a wrapped config', () => {
  const scan = scanned({
    'apps/web/package.json': '{ "scripts": { "dev": "next dev -p 3100" } }',
    'apps/web/next.config.js': `const config = { basePath: '/shop', pageExtensions: ['page.tsx', 'api.ts'] }
      module.exports = () => [withA, withB({ on: true })].reduce((all, plugin) => plugin(all), config)`,
    ...empty('apps/web/pages', 'index.page.tsx _app.page.tsx items/[id]/index.page.tsx items/card.tsx api/ping.api.ts'),
    'packages/ui/package.json': '{ "exports": "./index.js", "devDependencies": { "next": "15" } }',
    'packages/ui/src/pages/Card.tsx': '',
  })
  expect(scan.patterns).toBe('/shop /shop/api/ping /shop/items/:id')
  expect(scan.apps).toEqual([{ dir: 'apps/web', framework: 'next', port: 3100 }])
})

test('SvelteKit', () => {
  const scan = scanned(
    {
      ...empty(
        'src/routes',
        `+page.svelte +layout.svelte (app)/items/[id=int]/+page@.svelte [[lang]]/about/+page.svelte docs/[...path]/+page.svelte
        logout/+page.server.ts items/Card.svelte only/+layout.svelte [x+2e]well-known/+server.js`,
      ),
      'src/routes/(app)/+layout.server.ts': `export const load = ({ locals }) => { if (!locals.user) redirect(303, '/login') }`,
    },
    ['@sveltejs/kit'],
  )
  expect(scan.patterns).toBe('/ /.well-known /:lang?/about /docs/:path* /items/:id /logout')
  expect(scan.at('/items/:id').guards).toEqual(['src/routes/(app)/+layout.server.ts'])
})

test('Nuxt 4 with a layer, and Nuxt 2', () => {
  const scan = scanned(
    {
      ...empty(
        'app/pages',
        'index.vue users.vue users/index.vue users/[id].vue (site)/about.vue [[page]]/x.vue -draft.vue users/helpers.ts',
      ),
      ...empty('server', 'api/users/[id].get.ts api/users/[id].delete.ts routes/feed.xml.ts utils/db.ts'),
      ...empty('layers/blog', 'nuxt.config.ts pages/blog/[...slug].vue'),
      'app/pages/me.vue': `<script setup>definePageMeta({ path: '/profile', alias: ['/account'], middleware: 'auth' })</script>`,
    },
    ['nuxt'],
  )
  expect(scan.patterns).toBe(
    '/ /:page?/x /about /account /api/users/:id /blog/:slug* /feed.xml /profile /users /users/:id',
  )
  expect(scan.at('/users').file).toBe('app/pages/users/index.vue')
  expect(scan.at('/profile').guards).toEqual(['auth'])
  const old = scanned({
    'package.json': '{ "dependencies": { "nuxt": "^2.15.0" } }',
    'nuxt.config.js': `export default { srcDir: 'client/' }`,
    ...empty('client/pages', '_slug/index.vue users/_id.vue _.vue'),
  })
  expect(old.patterns).toBe('/* /:slug /users/:id')
})

test('React Router 7 routes.ts, and route files', () => {
  const scan = scanned(
    {
      'app/routes.ts': `import { index, layout, prefix, route } from '@react-router/dev/routes'
        import { flatRoutes } from '@react-router/fs-routes'
        export default [layout('./frame.tsx', [index('./home.tsx'), route('cart', './cart.tsx', { id: 'c' }, [route(':id', './item.tsx')])]),
          ...prefix('files', withExtras([...(await flatRoutes())]))]`,
      ...empty(
        'app/routes',
        `_index.tsx _auth.tsx _auth.login.tsx users.$id_.edit.tsx ($lang).news.tsx docs.$.tsx map[.]xml.ts
        team/route.tsx team/card.tsx db.server.ts`,
      ),
    },
    ['@react-router/dev'],
  )
  expect(scan.patterns).toBe(
    '/ /cart /cart/:id /files /files/:lang?/news /files/docs/* /files/login /files/map.xml /files/team /files/users/:id/edit',
  )
  expect(scan.at('/cart/:id')).toMatchObject({ file: 'app/item.tsx', layouts: ['app/frame.tsx', 'app/cart.tsx'] })
  const hybrid = scanned(empty('app/routes', '_site+/index.tsx users+/$name_+/notes.tsx users+/__form.tsx'), [
    '@remix-run/dev',
    'remix-flat-routes',
  ])
  expect(hybrid.patterns).toBe('/ /users/:name/notes')
})

test('a URL goes to the most exact route', () => {
  const match = routeMatcher(
    ['/*', '/', '/a/:id', '/a/new', '/:lang?/b', '/c/:rest+', '/@:user'].map((pattern) => ({ pattern })),
  )
  const urls = ['/', 'http://localhost/a/1?x=/b', 'a/new/', '/#/en/b', '/b', '/c/1/2', '/c', '/@ann']
  expect(urls.map((url) => match(url).pattern).join(' ')).toBe(
    '/ /a/:id /a/new /:lang?/b /:lang?/b /c/:rest+ /* /@:user',
  )
})

test('Nuxt 2: extendRoutes replaces the pages, and serverMiddleware mounts a server', () => {
  const scan = scanned({
    'package.json': '{ "dependencies": { "nuxt": "^2.15" } }',
    'nuxt.config.js': `export default { serverMiddleware: { '/api': '~/server' }, router: { extendRoutes(routes, resolve) {
      routes.splice(0)
      routes.push({ path: '/shop', component: resolve(__dirname, 'pages/frame'), children: [
        { path: ':id', component: resolve(__dirname, 'pages/item.vue') }] }) } } }`,
    'pages/frame/index.vue': '',
    'pages/item.vue': '',
    'server/index.js': `module.exports = require('express')().get('/stock', list)`,
  })
  expect(scan.patterns).toBe('/api/stock /shop /shop/:id')
  expect(scan.at('/shop/:id')).toMatchObject({ file: 'pages/item.vue', layouts: ['pages/frame/index.vue'] })
})

test('Nuxt 3: the pages hook, router options and .nuxtignore', () => {
  const scan = scanned({
    'nuxt.config.ts': `export default defineNuxtConfig({ hooks: { 'pages:extend'(pages) { pages.push({ path: '/me', file: '~/extra/me.vue' }) } } })`,
    'app/router.options.ts': `export default { routes: (all) => all.filter(({ path }) => path !== '/draft') }`,
    '.nuxtignore': '# not pages\nparts/\n',
    'pages/index.vue': '',
    'pages/draft.vue': '',
    'pages/shop/parts/Row.vue': '',
    'extra/me.vue': '',
  })
  expect(scan.routes.map(({ path, file }) => `${path} ${file}`)).toEqual(['/ pages/index.vue', '/me extra/me.vue'])
})

test('a helper among Next.js pages is no route', () => {
  const scan = scanned(
    {
      'pages/api/db.ts': 'export const db = connect()',
      'pages/api/cats.ts': `export { list as default } from '../../cats'`,
    },
    ['next'],
  )
  expect(scan.patterns).toBe('/api/cats')
})

test("Remix's options in a Vite config: the app folder, ignored files and routes defined by hand", () => {
  const scan = scanned(
    {
      'vite.config.ts': `import { vitePlugin } from '@remix-run/dev'
        const routes = (define) => define((route) => {
          route('shop', 'shop/frame.tsx', () => route(':id', 'shop/item.tsx'))
          route('help', 'help.tsx')
        })
        export default { plugins: [vitePlugin({ appDirectory: 'web', ignoredRouteFiles: ['**/*.css.ts'], routes })] }`,
      ...empty('web', 'routes/_index.tsx routes/cart.css.ts'),
    },
    ['@remix-run/dev'],
  )
  expect(scan.patterns).toBe('/ /help /shop /shop/:id')
  expect(scan.at('/shop/:id')).toMatchObject({ file: 'web/shop/item.tsx', layouts: ['web/shop/frame.tsx'] })
})

test('an adapter in routes.ts gives the routes of its callback, and no other folder', () => {
  const scan = scanned(
    {
      'app/routes.ts': `import { remixRoutesOptionAdapter } from '@react-router/remix-routes-option-adapter'
        import { flatRoutes } from 'remix-flat-routes'
        export default remixRoutesOptionAdapter((define) => ({
          ...flatRoutes('pages', define, { ignoredRouteFiles: ['**/draft.tsx'] }),
          ...define((route) => route('about', 'routes/us.tsx')),
        }))`,
      ...empty('app', 'routes/us.tsx pages/draft.tsx pages/a/$b/route.tsx pages/a/$b/part.tsx'),
    },
    ['@react-router/dev'],
  )
  expect(scan.patterns).toBe('/a/:b /about')
})

test('Vue pages from the folders that a Vite plugin is given', () => {
  const scan = scanned({
    'vite.config.js': `import Pages from 'vite-plugin-pages'
      const dirs = ['src/views', { dir: 'src/staff', baseRoute: 'admin' }]
      export default { plugins: [Pages({ dirs, exclude: ['**/parts/*'] })] }`,
    'src/main.js': `import { createRouter } from 'vue-router'; import routes from 'virtual:generated-pages'
      createRouter({ routes })`,
    ...empty('src', 'views/%40[user].vue views/parts/Row.vue staff/index.vue pages/unused.vue'),
  })
  expect(scan.patterns).toBe('/@:user /admin')
  expect(scan.unresolved).toEqual([])
})
