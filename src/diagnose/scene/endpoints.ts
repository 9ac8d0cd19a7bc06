import type { NetRequest } from '../../store/timeline/requests.ts'
import { joinWords } from '../../trace/text.ts'
import { withoutNumbers } from '../message.ts'
import { keywords } from '../words.ts'
import { pathOf } from './topic.ts'

export const isApiCall = ({ kind }: NetRequest) => kind === 'fetch' || kind === 'xhr'
export const isWrite = ({ method }: { method: string }) => !/^(?:GET|HEAD|OPTIONS)$/i.test(method)

/** The same for each call of one endpoint. */
export const endpointOf = ({ method, url, body }: Pick<NetRequest, 'method' | 'url' | 'body'>) =>
  joinWords(method, withoutNumbers(pathOf(url)), operationOf(body))

/** GraphQL has one URL, so a call's name is in its body. */
export const operationOf = (body: NetRequest['body']) =>
  /"operationName":\s*"(\w+)"/.exec(body?.text?.slice(0, 5000) ?? '')?.[1]

export const wordsOfRequest = ({ url, body, alias }: NetRequest) => keywords(pathOf(url), operationOf(body), alias)

/** Whether two URLs name one collection, or an item of it. */
export const isSameResource = (a: string, b: string) => {
  const [short, long] = [pathOf(a), pathOf(b)].sort((x, y) => x.length - y.length) as [string, string]
  return short.length > 1 && `${long}/`.startsWith(`${short}/`)
}
