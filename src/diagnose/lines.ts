import type { Diagnosis } from './diagnosis.ts'

const LABELS = { high: 'cause', medium: 'likely', low: 'maybe' }

/** Such as `app, request-failed: GET /api/cart 500`. */
export const causeText = ({ side, category, summary }: Diagnosis) =>
  category === 'unknown' ? 'unknown' : `${side ? `${side}, ` : ''}${category}: ${summary}`

/** Diagnoses as a reply shows them, with labels `width` wide. The first label tells the confidence. */
export function diagnosisLines(diagnoses: Diagnosis[], width = 7): string[] {
  return diagnoses.flatMap((diagnosis, index) => {
    const { category, confidence, summary, evidence } = diagnosis
    const label = index ? 'also' : category === 'unknown' ? 'cause' : LABELS[confidence]
    const facts = evidence.flatMap(({ text, codeFrame }) => [
      ...(text === summary ? [] : [text]),
      ...(codeFrame
        ?.split('\n')
        .filter((line) => line.startsWith('>'))
        .map((line) => line.replace(/\|\s+/, '| ')) ?? []),
    ])
    return [`${label.padEnd(width - 1)} ${index ? summary : causeText(diagnosis)}`, ...facts.map((fact) => `  ${fact}`)]
  })
}
