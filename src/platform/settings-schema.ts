import * as z from 'zod/mini'

export const IGNORE_TRACKS = ['console', 'errors', 'network'] as const

/** The shape of `cyscope.config.json`. `npm run schema` writes it to `cyscope.schema.json`. */
export function settingsSchema() {
  const setting = <T extends z.ZodMiniType>(type: T, description: string) =>
    z.optional(type).check(z.describe(description))
  const text = z.string().check(z.minLength(1))
  const positive = z.number().check(z.positive())
  const port = z.int().check(z.positive(), z.maximum(65_535))
  const rule = z.strictObject({
    track: setting(z.enum(IGNORE_TRACKS), 'Where the rule applies. Default: everywhere'),
    text: setting(text, 'Hides entries that contain this text, in any letter case'),
    pattern: setting(text, 'Hides entries that match this regular expression, in any letter case'),
  })
  return z.strictObject({
    $schema: z.optional(z.string()),
    browser: setting(text, 'The browser to use when a call names none'),
    timeout: setting(positive, 'Seconds after which a run is ended'),
    configFile: setting(text, 'The Cypress config file, relative to the project'),
    specPattern: setting(z.union([text, z.array(text)]), "Replaces Cypress's specPattern"),
    supportFile: setting(z.union([text, z.literal(false)]), "Replaces Cypress's supportFile"),
    screenshotsFolder: setting(text, "Replaces Cypress's screenshotsFolder"),
    projectId: setting(text, 'The project id in Cypress Cloud'),
    baseUrl: setting(text, "Replaces Cypress's baseUrl"),
    startCommand: setting(
      z.union([text, z.array(z.string()).check(z.minLength(1))]),
      'Starts the app when it is down: a program and its arguments. No shell is used',
    ),
    apps: setting(
      z.record(
        z.string(),
        z.strictObject({
          port: setting(port, 'Attach to this debug port'),
          inspect: setting(port, "With port: the inspector of Electron's main process"),
          electron: setting(text, 'Launch the Electron app at this path'),
          args: setting(z.array(z.string()), 'Arguments for the Electron app'),
          target: setting(text, 'A part of the URL or title of the page to drive'),
          browser: setting(text, 'Launch chrome, chromium, edge, or the browser at a path'),
          headed: setting(z.boolean(), 'Show the launched browser'),
          profile: setting(z.string().check(z.regex(/^[\w-]{1,64}$/)), 'A named profile, which keeps its logins'),
        }),
      ),
      'How live sessions start, by the name given to --app. "default" is used when none is given',
    ),
    secrets: setting(
      z.strictObject({
        names: setting(z.array(text), 'Variables, fields, headers and parameters whose values are secret'),
        patterns: setting(z.array(text), 'Regular expressions whose matches are secret'),
      }),
      'What to redact besides what cyscope finds itself',
    ),
    ignore: setting(z.array(rule), 'Known noise to leave out of replies'),
    retention: setting(
      z.strictObject({
        runs: setting(z.int().check(z.positive()), 'How many runs to keep. Default: 50'),
        megabytes: setting(positive, 'How much disk they may take. Default: 500'),
      }),
      'When old runs are removed',
    ),
  })
}

export type SettingsFile = z.infer<ReturnType<typeof settingsSchema>>
