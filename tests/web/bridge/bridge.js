// Stands in for emdawnwebgpu, which no registry has. Calls are translated by name, from what
// describe.py found in the header. The exceptions listed here are only those that the example, the
// tests and the layer beneath them need, and every callback is spontaneous.
addToLibrary({
  $bridge__deps: ['$api', '$UTF8ToString', '$stringToNewUTF8', '$getWasmTableEntry',
                  '$callUserCallback', '$runtimeKeepalivePush', '$runtimeKeepalivePop', 'malloc',
                  'free'],
  $bridge__postset: 'bridge = bridge();',
  $bridge: () => {
    const SUCCESS = 1, UNDEFINED = 0xffffffff, UNDEFINED_64 = 2n ** 64n - 1n;
    const handles = new Map();
    let lastHandle = 0, lastFuture = 0n;

    const word = (at) => HEAPU32[at >> 2];
    const setWord = (at, value) => { HEAPU32[at >> 2] = value; };
    const numberOf = (type, name) =>
      +Object.keys(api.enums[type]).find((value) => api.enums[type][value] === name);
    const isWide = (type) => type === 'uint64_t' || api.flags.includes(type);

    function wrap(object) {
      handles.set(++lastHandle, {object, references: 1});
      return lastHandle;
    }

    // Gives the members their offsets on wasm32.
    function layOut(type) {
      const members = api.structs[type];
      if (!members) {
        const size = isWide(type) || type === 'double' ? 8 : type === 'uint16_t' ? 2 : 4;
        return {size, align: size};
      }
      let size = 0, align = 1;
      for (const member of members) {
        const its = layOut(member.pointer ? 'void' : member.type);
        member.offset = Math.ceil(size / its.align) * its.align;
        size = member.offset + its.size;
        align = Math.max(align, its.align);
      }
      return {size: Math.ceil(size / align) * align, align};
    }
    Object.keys(api.structs).forEach(layOut);

    function load({type, pointer}, at) {
      if (pointer) return word(at);
      if (api.structs[type]) return at;
      if (isWide(type)) return HEAPU64[at >> 3];
      if (type === 'double') return HEAPF64[at >> 3];
      if (type === 'float') return HEAPF32[at >> 2];
      return type === 'uint16_t' ? HEAPU16[at >> 1] : HEAP32[at >> 2];
    }

    function convert(type, raw) {
      if (api.handles.includes(type)) return handles.get(raw)?.object;
      if (type === 'WGPUOptionalBool') return [false, true][raw];
      if (api.enums[type]) return api.enums[type][raw] ?? undefined;
      if (type === 'WGPUStringView') {
        const [data, length] = [word(raw), word(raw + 4)];
        return data ? UTF8ToString(data, length === UNDEFINED ? undefined : length) : undefined;
      }
      if (api.structs[type]) return readStruct(type, raw);
      if (isWide(type)) return BigInt.asUintN(64, raw) === UNDEFINED_64 ? undefined : Number(raw);
      if (type === 'uint32_t' || type === 'size_t') return raw === -1 ? undefined : raw >>> 0;
      return Number.isNaN(raw) ? undefined : raw;
    }

    // The fields of a struct or the arguments of a call, by name, without the arrays' counts.
    function convertAll(members, raws) {
      const values = {};
      members.forEach(({name, type, pointer, count}, i) => {
        const raw = raws[i];
        const length = count && raws[members.findIndex((m) => m.name === count)];
        const element = (index) => convert(type, load({type}, raw + index * layOut(type).size));
        if (members.some((m) => m.count === name) || name === 'chain') return;
        if (name === 'nextInChain') Object.assign(values, raw && readChained(raw));
        else if (!pointer) values[name] = convert(type, raw);
        else if (type === 'void') values[name] = count ? HEAPU8.slice(raw, raw + length) : raw;
        else if (count) values[name] = Array.from({length}, (_, index) => element(index));
        else values[name] = raw ? element(0) : undefined;
      });
      return values;
    }

    function readChained(at) {
      const name = api.enums.WGPUSType[word(at + 4)].replaceAll('-', '');
      return readStruct(Object.keys(api.structs).find((t) => t.toLowerCase() === `wgpu${name}`), at);
    }

    const withLayout = (pipeline) => ({...pipeline, layout: pipeline.layout ?? 'auto'});
    const withConstants = (stage) =>
      ({...stage, constants: Object.fromEntries(stage.constants.map((c) => [c.key, c.value]))});
    const RESHAPED = {
      WGPUBindGroupEntry: (entry) =>
        ({binding: entry.binding, resource: entry.sampler ?? entry.textureView ?? entry}),
      WGPUTexelCopyBufferInfo: ({buffer, layout}) => ({buffer, ...layout}),
      WGPUComputePipelineDescriptor: withLayout,
      WGPURenderPipelineDescriptor: withLayout,
      WGPUComputeState: withConstants,
      WGPUVertexState: withConstants,
      WGPUFragmentState: withConstants,
    };

    function readStruct(type, at) {
      const members = api.structs[type];
      const values = convertAll(members, members.map((m) => load(m, at + m.offset)));
      return RESHAPED[type]?.(values) ?? values;
    }

    // A string among the arguments is passed as a WGPUStringView.
    function callBack({callback, userdata1, userdata2}, ...args) {
      const blocks = [];
      const pass = (arg) => {
        if (typeof arg !== 'string') return arg;
        const [view, text] = [_malloc(8), stringToNewUTF8(arg)];
        blocks.push(view, text);
        setWord(view, text);
        setWord(view + 4, HEAPU8.indexOf(0, text) - text);
        return view;
      };
      if (callback) getWasmTableEntry(callback)(...args.map(pass), userdata1, userdata2);
      blocks.forEach((block) => _free(block));
    }

    function follow(promise, info, onValue, onError) {
      const settle = (argumentsFor) => (result) => {
        runtimeKeepalivePop();
        callUserCallback(() => callBack(info, ...argumentsFor(result)));
      };
      runtimeKeepalivePush();
      promise.then(settle(onValue), settle(onError));
      return ++lastFuture;
    }

    const errorType = (error) => numberOf('WGPUErrorType',
      !error ? 'no-error' : error instanceof GPUValidationError ? 'validation'
        : error instanceof GPUOutOfMemoryError ? 'out-of-memory' : 'internal');

    // The callbacks are given no device, which none of ours looks at.
    function watch(device, {deviceLostCallbackInfo = {}, uncapturedErrorCallbackInfo = {}} = {}) {
      const tell = (info, ...args) =>
        device.released || callUserCallback(() => callBack(info, 0, ...args));
      device.lost.then(({reason, message}) =>
        tell(deviceLostCallbackInfo, numberOf('WGPUDeviceLostReason', reason), message));
      device.onuncapturederror = ({error}) =>
        tell(uncapturedErrorCallbackInfo, errorType(error), error.message);
      return device;
    }

    function fill(type, at, values) {
      for (const {name, type: its, offset} of api.structs[type]) {
        if (!(name in values)) continue;
        if (isWide(its)) HEAPU64[(at + offset) >> 3] = BigInt(values[name]);
        else setWord(at + offset, values[name]);
      }
      return SUCCESS;
    }

    // Small lists are never freed.
    function list(type, names) {
      const at = _malloc(4 * names.length + 1);
      names.forEach((name, i) => setWord(at + 4 * i, numberOf(type, name)));
      return at;
    }

    function unmap(buffer) {
      _free(buffer.copy ?? 0);
      buffer.copy = 0;
      buffer.unmap();
    }

    // Each gets its converted arguments by name.
    const BY_HAND = {
      CreateInstance: () => wrap(navigator.gpu),
      InstanceRequestAdapter: ({instance, options, callbackInfo}) => follow(
        instance.requestAdapter(options).then((adapter) => adapter ?? Promise.reject(Error('none'))),
        callbackInfo, (adapter) => [SUCCESS, wrap(adapter), ''],
        (error) => [numberOf('WGPURequestAdapterStatus', 'unavailable'), 0, error.message]),
      AdapterRequestDevice: ({adapter, descriptor, callbackInfo}) => follow(
        adapter.requestDevice(descriptor), callbackInfo,
        (device) => [SUCCESS, wrap(watch(device, descriptor)), ''],
        (error) => [numberOf('WGPURequestDeviceStatus', 'error'), 0, error.message]),
      DevicePopErrorScope: ({device, callbackInfo}) => follow(
        device.popErrorScope(), callbackInfo,
        (error) => [SUCCESS, errorType(error), error?.message ?? ''],
        (error) => [SUCCESS, numberOf('WGPUErrorType', 'unknown'), error.message]),
      BufferMapAsync: ({buffer, mode, offset, size, callbackInfo}) => follow(
        buffer.mapAsync(mode, offset, size), callbackInfo, () => [SUCCESS, ''],
        (error) => [numberOf('WGPUMapAsyncStatus', 'aborted'), error.message]),
      BufferGetConstMappedRange({buffer, offset, size}) {
        if (buffer.mapState !== 'mapped') return 0;
        const bytes = new Uint8Array(buffer.getMappedRange(offset, size));
        buffer.copy = _malloc(bytes.length);
        HEAPU8.set(bytes, buffer.copy);
        return buffer.copy;
      },
      BufferUnmap: ({buffer}) => unmap(buffer),
      InstanceCreateSurface: ({descriptor}) =>
        wrap(document.querySelector(descriptor.selector).getContext('webgpu')),
      SurfaceConfigure({surface, config}) {
        if (config.width) Object.assign(surface.canvas, {width: config.width, height: config.height});
        surface.configure(config);
      },
    };
    // These write through a pointer, so they get only their object and the raw arguments.
    const FILLERS = {
      AdapterGetInfo: ({info}, at) => fill('WGPUAdapterInfo', at, {
        adapterType: numberOf('WGPUAdapterType', info.isFallbackAdapter ? 'cpu' : 'unknown')}),
      AdapterGetLimits: ({limits}, at) => fill('WGPULimits', at, limits),
      DeviceGetLimits: ({limits}, at) => fill('WGPULimits', at, limits),
      DeviceGetFeatures: ({features}, at) => fill('WGPUSupportedFeatures', at, {
        featureCount: features.size, features: list('WGPUFeatureName', [...features])}),
      SurfaceGetCapabilities: (surface, adapter, at) => fill('WGPUSurfaceCapabilities', at, {
        formatCount: 1,
        formats: list('WGPUTextureFormat', [navigator.gpu.getPreferredCanvasFormat()])}),
      SurfaceGetCurrentTexture: (surface, at) => fill('WGPUSurfaceTexture', at, {
        texture: wrap(surface.getCurrentTexture()), status: SUCCESS}),
    };

    function release(handle) {
      const {object} = handles.get(handle);
      if (--handles.get(handle).references) return;
      handles.delete(handle);
      if (object instanceof GPUBuffer) unmap(object);
      if (object instanceof GPUDevice) Object.assign(object, {released: true}).destroy();
    }

    function call(name, raws) {
      if (name.endsWith('FreeMembers')) return;
      if (name.endsWith('AddRef')) return handles.get(raws[0]).references++;
      if (name.endsWith('Release')) return release(raws[0]);
      if (FILLERS[name]) return FILLERS[name](handles.get(raws[0]).object, ...raws.slice(1));
      const {params, result} = api.functions[name];
      const named = convertAll(params, raws);
      if (BY_HAND[name]) return BY_HAND[name](named);

      const args = Object.values(named), object = args.shift();
      const camel = (text) => text[0].toLowerCase() + text.slice(1);
      const method = name.slice(params[0].type.length - 'WGPU'.length);
      const value = object[camel(method)] ? object[camel(method)](...args)
                                          : object[camel(method.slice('Get'.length))];
      if (api.enums[result]) return numberOf(result, value);
      return api.handles.includes(result) ? wrap(value) : value;
    }

    return {call};
  },
});
