#!/usr/bin/env node
import { cachingRequire } from './code-cache.ts'

const command = process.argv.slice(2).find((word) => /^[a-z]{1,12}$/.test(word)) ?? 'none'
cachingRequire(import.meta.dirname, command)('./main.js')
