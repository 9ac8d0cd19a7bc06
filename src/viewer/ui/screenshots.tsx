import { unpack } from '../payloads.ts'
import { useLoaded } from './hooks.ts'

async function imageUrl(key: string): Promise<string | undefined> {
  const png = await (await unpack(key))?.arrayBuffer()
  return png && URL.createObjectURL(new Blob([png], { type: 'image/png' }))
}

function Screenshot({ name }: { name: string }) {
  const { value } = useLoaded(name, imageUrl)
  return (
    <a href={value} target="_blank">
      <img src={value} alt={name.split('/').at(-1)} />
    </a>
  )
}

export const Screenshots = ({ keys }: { keys: string[] }) => (
  <div class="padded screenshots">
    {keys.map((name) => (
      <Screenshot name={name} />
    ))}
  </div>
)
