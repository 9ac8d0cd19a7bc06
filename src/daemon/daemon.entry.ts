import { serveProject } from './server.ts'

process.title = 'cyscope daemon'
// One failed promise must not cost every client its warm browser. Stderr is the daemon's log.
process.on('unhandledRejection', (error) => console.error(error instanceof Error ? error.stack : 'rejection'))
serveProject(process.argv[2]!).then(
  () => process.exit(),
  (error) => {
    console.error(error)
    process.exit(1)
  },
)
