// The parts of the API that the pages read, in protobuf's JSON mapping: a field
// at its zero value is absent, an enum is its name, and an int64 is a string.
// The protos in proto/fitmatrix/v1 document each field.

/**
 * @typedef {object} Model
 * @property {string} id
 * @property {string} name
 * @property {string} [parameterCount]
 * @property {string} [activeParameterCount]
 * @property {number} [maxContextTokens]
 * @property {string[]} [capabilities]
 * @property {string} [nativeQuant]
 */

/**
 * @typedef {object} Hardware
 * @property {string} id
 * @property {string} name
 * @property {string} [vendor]
 * @property {number} [memoryGib]
 * @property {number} [bandwidthGbPerSecond]
 * @property {string} [segment]
 */

/**
 * A quant, workload or runtime.
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} [name]
 * @property {boolean} [standard]
 * @property {string} [tier]
 * @property {number} [contextTokens]
 * @property {number} [promptTokens]
 * @property {number} [outputTokens]
 * @property {number} [targetTtftMs]
 * @property {number} [targetTokensPerSecond]
 * @property {number} [usableTokensPerSecond]
 * @property {{id: string}[]} [cacheTypes]
 */

/**
 * @typedef {object} Options
 * @property {string} [runtime]
 * @property {string} [kvCacheType]
 * @property {number} [contextTokens]
 * @property {number} [cachedTokens]
 * @property {number} [promptTokens]
 * @property {number} [outputTokens]
 * @property {number} [concurrency]
 * @property {number} [deviceCount]
 * @property {number} [hostMemoryGib]
 * @property {number} [hostBandwidthGbPerSecond]
 * @property {object} [parallel]
 * @property {{requestsPerSecond?: number}} [traffic]
 */

/**
 * @typedef {object} Serving
 * @property {number} [ttftP95Ms]
 * @property {number} [requestsPerSecond]
 * @property {number} [maxRequestsPerSecond]
 * @property {boolean} [saturated]
 */

/**
 * @typedef {object} DeviceShare
 * @property {string} hardwareId
 * @property {number} [layerCount]
 * @property {number} [requiredGib]
 * @property {number} [availableGib]
 */

/**
 * @typedef {object} Machine
 * @property {{hardware?: string, count?: number}[]} [devices]
 * @property {{memoryGib?: number, processor?: string}} [host]
 * @property {string} [priceDate]
 */

/**
 * @typedef {object} Cost
 * @property {string} [currency]
 * @property {number} [devices]
 * @property {number} [host]
 * @property {number} [total]
 * @property {number} [hostMemoryGib]
 * @property {number} [perHour]
 * @property {number} [perMillionOutputTokens]
 * @property {boolean} [rented]
 * @property {string} [condition]
 */

/**
 * @typedef {object} Memory
 * @property {number} [weightsGib]
 * @property {number} [kvCacheGib]
 * @property {number} [runtimeGib]
 * @property {number} [headroomGib]
 * @property {number} [requiredGib]
 * @property {number} [availableGib]
 * @property {number} [fileGib]
 * @property {number} [offloadedGib]
 * @property {number} [hostNeededGib]
 */

/**
 * @typedef {object} Speed
 * @property {number} decodeTokensPerSecond
 * @property {number} decodeLowTokensPerSecond
 * @property {number} decodeHighTokensPerSecond
 * @property {number} prefillTokensPerSecond
 * @property {number} ttftMs
 * @property {number} totalTokensPerSecond
 */

/**
 * @typedef {object} Evaluation
 * @property {string} modelId
 * @property {string} hardwareId
 * @property {string} [machineId]
 * @property {string} [machineName]
 * @property {string[]} [caveats]
 * @property {string} quant
 * @property {string} workload
 * @property {string} fit
 * @property {string} verdict
 * @property {string} grade
 * @property {Finding} [reason]
 * @property {number} [score]
 * @property {Record<string, number>} [scoreParts]
 * @property {Memory} [memory]
 * @property {Speed} [speed]
 * @property {number} [safeContextTokens]
 * @property {number} [maxConcurrency]
 * @property {Options} [options]
 * @property {string} [basis]
 * @property {boolean} [publishedFileKnown]
 * @property {string} [parallelism]
 * @property {DeviceShare[]} [devices]
 * @property {string} [priceKind]
 * @property {string} [priceBasis]
 * @property {string} [priceDate]
 * @property {Cost} [cost]
 * @property {Serving} [serving]
 * @property {boolean} [tooSlow]
 */

/** @typedef {{code: string, message: string}} Finding */

/**
 * @typedef {object} Timeline
 * @property {number} [loadMs]
 * @property {number} [prefillMs]
 * @property {number} [decodeMs]
 * @property {number} [totalMs]
 */

/**
 * @typedef {object} ContextPoint
 * @property {number} contextTokens
 * @property {string} fit
 * @property {string} verdict
 * @property {number} [requiredGib]
 * @property {Speed} [speed]
 */

/**
 * @typedef {object} Improvement
 * @property {Evaluation} evaluation
 * @property {string} message
 * @property {string[]} [changedFields]
 */

/**
 * @typedef {object} Upgrade
 * @property {string} kind
 * @property {Evaluation} evaluation
 * @property {string} hardwareName
 * @property {Finding[]} [reasons]
 * @property {number} [memoryDifferenceGib]
 * @property {number} [bandwidthDifferenceGbPerSecond]
 * @property {number} [cost]
 * @property {number} [totalCost]
 */

/** @typedef {{title: string, command: string, notes?: Finding[]}} Command */

/**
 * An EvaluateResponse.
 * @typedef {object} Report
 * @property {Evaluation} evaluation
 * @property {Model} model
 * @property {Hardware} hardware
 * @property {Machine} [machine]
 * @property {Finding} [verdict]
 * @property {string} [summary]
 * @property {Finding} [nextStep]
 * @property {Record<string, string>} [tags]
 * @property {Evaluation[]} [workloads]
 * @property {Evaluation[]} [quants]
 * @property {{bitsPerWeight?: number, tier?: string}[]} [quantDetails]
 * @property {string} [recommendedQuant]
 * @property {Finding[]} [assumptions]
 * @property {Finding[]} [limits]
 * @property {Improvement[]} [improvements]
 * @property {Timeline} [coldTimeline]
 * @property {Timeline} [warmTimeline]
 * @property {ContextPoint[]} [contextCurve]
 * @property {Command[]} [commands]
 * @property {Finding[]} [commandNotes]
 * @property {Evaluation[]} [moreModels]
 * @property {Finding[]} [moreModelNotes]
 * @property {Upgrade[]} [upgrades]
 * @property {Finding[]} [upgradeNotes]
 * @property {{code: string, question: string, answer: string}[]} [faq]
 */

/**
 * A ServingPlan.
 * @typedef {object} Plan
 * @property {Evaluation} evaluation
 * @property {Cost} cost
 * @property {number} replicaCount
 * @property {number} machineCount
 * @property {string} machineName
 * @property {Command[]} [commands]
 * @property {number} [rentPerHour]
 * @property {number} [purchaseCost]
 * @property {number} [breakEvenUtilization]
 * @property {Finding[]} [notes]
 */

/** @typedef {{plans?: Plan[], notes?: Finding[], nearestMiss?: Plan}} Plans A PlanServingResponse. */

// What /matches answers, which is the pages' own.

/** @typedef {{id: string, name: string}} Named */
/** @typedef {Named & {count: number, unified: boolean}} DeviceGroup */
/** @typedef {{devices: DeviceGroup[], processor?: Named, ramGib: number}} Parts The RAM is 0 if it is not stated. */
/** @typedef {Named & {note: string, parts?: Parts}} Match Hardware has parts. */

/**
 * @typedef {object} Matches
 * @property {Match[]} matches
 * @property {boolean} exact Whether the text names the first.
 * @property {string} problem Why the text is no machine, where it reads like one.
 */

// What the lists pass among themselves.

/**
 * @typedef {object} Catalog
 * @property {Map<string, Model>} models
 * @property {Map<string, Hardware>} devices
 * @property {Map<string, Entry>} quants
 * @property {Map<string, Entry>} workloads
 */

/** @typedef {{catalog: Catalog, model?: Model, hardware?: Match}} Listing A list is for one of the two. */

/**
 * A row of a list.
 * @typedef {object} Listed
 * @property {Evaluation} cell
 * @property {string} href Of its report.
 * @property {string} name
 * @property {string} shortName
 * @property {string} [size]
 * @property {number} [usd] The price that the list compares.
 * @property {string} priceNote
 */

export {};
