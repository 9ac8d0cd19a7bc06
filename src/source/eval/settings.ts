import { Obj, Unknown, type Machine, type Value } from './values.ts'

const isPath = (value: Value): value is string => typeof value === 'string' && value.startsWith('/')

/** The default in `z.string().default('/api')` or `str({ default: '/api' })`. */
function defaultOf(rule: Value, machine: Machine): Value {
  for (let link = rule; link instanceof Unknown; link = link.from) {
    if (isPath(link.args?.[0])) return link.args[0]
    if (link.args?.[0]?.constructor === Obj) return machine.get(link.args[0], 'default')
  }
}

/** What a validator such as zod, Joi or envalid makes of `process.env`: its known settings, else the schema's defaults. */
export function validatedSettings(callee: Unknown, args: Value[], machine: Machine): Value {
  const [env] = args
  if (!callee.library || !(env instanceof Unknown) || env.name !== 'env' || env.from) return
  const schemas = args.slice(1)
  for (let link = callee.from; link; link = link.from) schemas.push(...(link.args ?? []))
  const settings = new Unknown('settings')
  for (const schema of schemas) {
    for (const [name, rule] of schema?.constructor === Obj ? schema.props : []) {
      const fallback = defaultOf(rule, machine)
      if (isPath(fallback)) settings.props.set(name, fallback)
    }
  }
  for (const [name, value] of env.props) settings.props.set(name, value)
  // Some give `{ value }` or `{ data }`.
  settings.props.set('value', settings).set('data', settings)
  return settings
}
