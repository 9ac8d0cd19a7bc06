export const isOlder = (version: string, than: string) => version.localeCompare(than, 'en', { numeric: true }) < 0
