/** Commands that leave nothing behind, or nothing that the clean-up after each spec misses. */
const HARMLESS =
  /^(?:take:screenshot|overwrite|(?:Input|DOM|DOMSnapshot|Accessibility|Performance|Profiler|HeapProfiler|Storage|IndexedDB|CacheStorage)\.\w+|\w+\.(?:get|clear|delete|capture|enable|reset|query|request|resolve|describe)\w*|Runtime\.(?:evaluate|callFunctionOn)|Page\.(?:bringToFront|printToPDF|createIsolatedWorld)|Network\.setCookies?)$/

const UNDO: Record<string, [command: string, params: object]> = {
  'Browser.grantPermissions': ['Browser.resetPermissions', {}],
  'Browser.setPermission': ['Browser.resetPermissions', {}],
  'Emulation.setCPUThrottlingRate': ['Emulation.setCPUThrottlingRate', { rate: 1 }],
  'Emulation.setDeviceMetricsOverride': ['Emulation.clearDeviceMetricsOverride', {}],
  'Emulation.setEmulatedMedia': ['Emulation.setEmulatedMedia', { media: '', features: [] }],
  'Emulation.setGeolocationOverride': ['Emulation.clearGeolocationOverride', {}],
  'Emulation.setLocaleOverride': ['Emulation.setLocaleOverride', {}],
  'Emulation.setTimezoneOverride': ['Emulation.setTimezoneOverride', { timezoneId: '' }],
  'Emulation.setTouchEmulationEnabled': ['Emulation.setTouchEmulationEnabled', { enabled: false }],
  'Network.emulateNetworkConditions': [
    'Network.emulateNetworkConditions',
    { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: -1 },
  ],
  'Network.setBlockedURLs': ['Network.setBlockedURLs', { urls: [] }],
  'Network.setCacheDisabled': ['Network.setCacheDisabled', { cacheDisabled: false }],
  'Network.setExtraHTTPHeaders': ['Network.setExtraHTTPHeaders', { headers: {} }],
}

/** The commands that undo those which tests sent over CDP, or undefined when only a new browser will do. */
export function undoOf(commands: string[]): [command: string, params: object][] | undefined {
  const lasting = [...new Set(commands)].filter((command) => !HARMLESS.test(command) || command === 'Fetch.enable')
  return lasting.every((command) => command in UNDO) ? lasting.map((command) => UNDO[command]!) : undefined
}
