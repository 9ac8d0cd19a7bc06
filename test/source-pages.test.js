import { expect, test } from 'vitest'
import { scanned } from './support/source-app.js'

const fields = (route) =>
  route.forms.flatMap((form) => form.fields).map(({ name, rules }) => [name, ...rules].join(' '))
const calls = (route) => route.apiCalls.map(({ method, url }) => `${method} ${url}`)

test('a React page has only the forms and calls of the code that it uses', () => {
  const route = scanned(
    {
      'app/login/page.tsx': `import { LoginForm } from '@/ui'; export default () => <main data-cy="page"><LoginForm /></main>`,
      'ui/index.ts': `export * from './login'; export * from './search'`,
      'ui/search.tsx': `export const Search = () => <form><input name="q" /></form>`,
      'ui/login.tsx': `import { logIn } from '../api'
        const schema = z.object({ email: z.string().email(), password: z.string().min(8) })
        export function LoginForm() {
          const { register } = useForm({ resolver: zodResolver(schema) })
          return <form id="login" onSubmit={logIn}>
            <label htmlFor="mail">Your email</label><input id="mail" {...register('email')} required />
            <FormField name="password" render={({ field }) => <Input type="password" {...field} />} />
            <input type="hidden" name="csrf" />
            <Button data-cy="go"><Icon /> Log in</Button>
            <ConfirmDialog title="Sure?" />
          </form>
        }`,
      'api.ts': `export const logIn = (id) => axios.post(\`\${HOST}/users/\${id}/session?key=1\`)
        export const wipe = () => fetch('/all', { method: 'DELETE' })`,
    },
    ['next'],
  ).at('/login')
  expect(fields(route)).toEqual(['email required email', 'password min 8'])
  expect(route.forms).toMatchObject([
    {
      selector: '#login',
      file: 'ui/login.tsx',
      line: 5,
      fields: [{ selector: '#mail', label: 'Your email' }, { type: 'password' }],
      buttons: [{ selector: '[data-cy="go"]', label: 'Log in' }],
    },
  ])
  expect(route.controls).toContainEqual(expect.objectContaining({ kind: 'dialog', label: 'Sure?' }))
  expect(route.controls[0].testId).toBe('page')
  expect(calls(route)).toEqual(['POST /users/:param/session'])
})

test('a Nuxt page, with a component that it does not import', () => {
  const route = scanned(
    {
      'pages/index.vue': '<template><UserForm /></template>',
      'components/user/Form.vue': `\ufeff<script setup lang="ts">\r
        const rules = { age: [{ required: true }, { min: 18 }] }\r
        const save = () => $fetch<User>('/api/users', { method: 'put' })\r
        </script>\r
        <template><el-form><el-form-item label="Age" prop="age"><el-input v-model="user.age" :maxlength="3" /></el-form-item></el-form></template>`,
    },
    ['nuxt'],
  ).at('/')
  expect(fields(route)).toEqual(['age maxlength 3 required min 18'])
  expect(route.forms[0].line).toBe(5)
  expect(route.apiCalls).toMatchObject([{ method: 'PUT', url: '/api/users', line: 3 }])
})

test('a Svelte page, whose expressions hold markup characters', () => {
  const route = scanned(
    {
      'src/routes/+page.svelte': `<script>import Extra from '$lib/Extra.svelte'</script>
        {#if a < b}<form method="post" on:submit={() => a > "b"}><input name="title" on:input={(e) => f(e)} required /></form>{/if}<Extra />`,
      'src/lib/Extra.svelte': '<textarea name="notes"></textarea>',
    },
    ['@sveltejs/kit'],
  ).at('/')
  expect(fields(route)).toEqual(['title required', 'notes'])
})

test('an Angular page, with its template, validators and service', () => {
  const route = scanned({
    'main.ts': `import { provideRouter } from '@angular/router'; import { Pay } from './pay.component'
      provideRouter([{ path: 'pay', component: Pay }])`,
    'pay.component.ts': `import { Orders } from './orders'
      @Component({ templateUrl: 'pay.component.html' }) export class Pay {
        form = this.fb.group({ card: ['', [Validators.required, Validators.minLength(16)]] })
        constructor(private orders: Orders) {}
        submit() { this.orders.pay() }
      }`,
    'pay.component.html':
      '<form [formGroup]="form">@if (a > 1) { <input formControlName="card" (blur)="a > 1"> }<app-coupon /></form>',
    'coupon.component.ts': '@Component({ template: `<input name="coupon">` }) export class Coupon {}',
    'orders.ts': `export class Orders { all() { return this.http.get('/api/all') } pay() { return this.http.post<Order>('/api/orders', {}) } }`,
  }).at('/pay')
  expect(fields(route)).toEqual(['card required minLength 16', 'coupon'])
  expect(calls(route)).toEqual(['POST /api/orders'])
})

test('labels come from wrappers, default messages and the English catalogue', () => {
  const scan = scanned(
    {
      'locales/en.json': '{ "form": { "email": "Email of {name}" }, "save": "Save" }',
      'locales/de.json': '{ "save": "Sichern" }',
      'pages/index.jsx': `import TextInput from '../TextInput'
        export default () => <form>
          <Form.Item><Form.Label>{t('form.email')}</Form.Label><TextInput name="email" /></Form.Item>
          <input name="pin" placeholder={intl.formatMessage({ id: 'pin', defaultMessage: 'Your PIN' })} />
          <button><FormattedMessage id="undo" defaultMessage="Undo" /></button>
          <button>{t('save')}</button><button>{t('unknown')}</button></form>`,
      'TextInput.jsx': `export default (props) => <input placeholder="-" {...props} />`,
    },
    ['next'],
  )
  const labels = scan.at('/').forms.map((form) => [...form.fields, ...form.buttons].map(({ label }) => label))
  expect(labels).toEqual([['Email of …', 'Your PIN', 'Undo', 'Save', 't(unknown)']])
})

test('of a service behind a service, a page has only the calls that it reaches', () => {
  const route = scanned({
    'main.ts': `import { provideRouter } from '@angular/router'; import { Door } from './door'
      provideRouter([{ path: 'door', component: Door }])`,
    'door.ts': `import { Auth } from './auth'
      @Component({ template: "<form><button>{{ 'enter' | translate }}</button></form>" })
      export class Door { auth = inject(Auth); submit() { this.auth.enter() } }`,
    'auth.ts': `import { Api } from './api'
      export class Auth { api = inject(Api); enter() { this.api.open() } leave() { this.api.close() } }`,
    'api.ts': `export class Api { open() { this.http.post('/open') } close() { this.http.post('/close') } }`,
    'i18n/en-US.json': '{ "enter": "Come in" }',
  }).at('/door')
  expect(calls(route)).toEqual(['POST /open'])
  expect(route.forms[0].buttons).toMatchObject([{ label: 'Come in' }])
})

test('a component such as <Title> has its children read, where the element of that name holds text', () => {
  const names = 'Iframe IFrame Title Textarea Script Style Noscript Noembed Noframes Xmp PlainText'.split(' ')
  const template = `<form>${names.map((name) => `<${name}><input name="${name}"></${name}>`).join('')}
    <iframe><input name="text"></iframe><button title="<Title>"></button></form>`
  const vue = `<template>${template}</template><script setup lang="ts">$fetch<Title>('/api/a')</script>`
  const pages = [
    scanned({ 'pages/index.vue': vue }, ['nuxt']),
    scanned({ 'src/routes/+page.svelte': template }, ['@sveltejs/kit']),
    scanned({
      'main.ts': `import { provideRouter } from '@angular/router'; import { Home } from './home'
        provideRouter([{ path: '', component: Home }])`,
      'home.ts': `@Component({ templateUrl: 'home.html' }) export class Home {}`,
      'home.html': `<SCRIPT>"<input name='code'>"</SCRIPT>${template}`,
    }),
  ].map((scan) => scan.at('/'))
  for (const page of pages) {
    expect(fields(page)).toEqual(names)
    expect(page.forms[0].buttons).toMatchObject([{ label: '<Title>', line: 2 }])
  }
  expect(calls(pages[0])).toEqual(['GET /api/a'])
})
