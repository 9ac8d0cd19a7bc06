// Stands by while a large run is recorded. Each line from its writer lists new secrets, and the pipe closes however
// the writer ends, even by SIGKILL.
import { text } from 'node:stream/consumers'
import { Redactor } from '../trace/redactor.ts'
import { finishSweep, isSweepOwed } from './owed-sweep.ts'

const runDir = process.argv[2]!
void text(process.stdin).then((input) => {
  if (!isSweepOwed(runDir)) return
  // What follows the last line break is empty, or was cut short.
  const lines = input.split('\n').slice(0, -1)
  const redactor = new Redactor()
  for (const secret of lines.flatMap((line): string[] => JSON.parse(line))) redactor.learn(secret, 'typed')
  finishSweep(runDir, redactor)
})
