import type { Credentials } from '../../explore/move.ts'
import { recall } from '../../explore/memory.ts'
import { isLocalHost } from '../../explore/urls.ts'
import { UserError } from '../../platform/errors.ts'
import { readSettings } from '../../platform/settings.ts'
import { scanRoutes } from '../../source/scan.ts'
import { loadSteps } from '../../steps/flows.ts'
import { findBaseUrl } from '../base-url.ts'
import type { ArgsOf, Context } from '../tool.ts'
import type { params } from './tool.ts'

export type Args = ArgsOf<typeof params>

export async function urlOf({ url: given }: Args, context: Context): Promise<URL> {
  const { root, store } = context
  const baseUrl = await findBaseUrl(context)
  const port =
    !baseUrl && (!given || given.startsWith('/')) && (await scanRoutes(root, store)).apps.find((app) => app.port)?.port
  const base = baseUrl ?? (port ? `http://localhost:${port}` : undefined)
  const text = given?.trim() || base
  const whole = !text || /^[a-z][\w+.-]*:(?!\d)|^\//i.test(text) ? text : `http://${text}`
  const url = whole && URL.canParse(whole, base) ? new URL(whole, base) : undefined
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UserError("Give the app's URL, such as: explore http://localhost:3000")
  if (url.password) throw new UserError('Leave the password out of the URL, and pass --user and --password.')
  return url
}

export function credentialsOf(args: Args, url: URL, { root, store, env }: Context): Credentials {
  const remembered = recall(store, url.origin)?.variables
  function read(given: string | undefined, named: string | undefined, variable: string) {
    if (named && !env[named]) throw new UserError(`The variable ${named} is not set.`)
    const value = given ?? env[named ?? variable]
    return value ? { value, variable: named ?? variable } : undefined
  }
  const known = (name: string | undefined, usual: string) => (name && env[name] ? name : usual)
  const user = read(args.user, args.userEnv, known(remembered?.user, 'CYSCOPE_USERNAME'))
  const password = read(args.password, args.passwordEnv, known(remembered?.password, 'CYSCOPE_PASSWORD'))
  if ((args.user || args.userEnv) && !password)
    throw new UserError('A user needs a password: set CYSCOPE_PASSWORD, or pass --password-env NAME.')
  const steps = args.login ? loadSteps(args.login, { root, env }) : undefined
  return { user, password, steps: steps?.length ? steps : undefined }
}

/** The pages that the project's source names, if the URL is likely to be that project's app. */
export async function pagesInSource(url: URL, { root, store }: Context): Promise<string[]> {
  if (!isLocalHost(url.hostname) && !readSettings(root).baseUrl?.startsWith(url.origin)) return []
  const { routes, apps } = await scanRoutes(root, store)
  const onPort = apps.filter(({ port }) => String(port) === url.port)
  return routes.flatMap(({ kind, params, path, app, methods }) => {
    const owner = (onPort.length > 0 ? onPort : apps).find(({ dir }) => dir === app)
    if (!owner || kind !== 'page' || params.length > 0 || path.includes('*') || (methods && !methods.includes('GET')))
      return []
    return url.origin + (owner.hash && path !== '/' ? `/#${path}` : path)
  })
}
