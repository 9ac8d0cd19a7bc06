export interface FrameInfo {
  id: string
  parentId?: string
  name: string
  url: string
}

/** `test` is a frame that runs test code, and `ignore` one of the test runner's own. */
export type Role = 'app' | 'test' | 'ignore'
export type RoleOf = (frame: FrameInfo) => Role
