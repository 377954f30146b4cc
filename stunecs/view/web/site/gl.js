// WebGL 2 with OpenGL's ways: objects are numbers, and arrays are addresses in Python's memory.

export function openGl(context, heap) {
  const objects = new Map();
  let last = 0;
  const keep = (object) => (objects.set(++last, object), last);
  const get = (name) => objects.get(name) ?? null;

  const texels = (type, address) => {
    const Kind = { [context.FLOAT]: Float32Array, [context.UNSIGNED_INT]: Uint32Array }[type];
    return Kind ? new Kind(heap().buffer, address) : heap().subarray(address);
  };
  const adapted = {
    bindBuffer: (target, name) => context.bindBuffer(target, get(name)),
    bindFramebuffer: (target, name) => context.bindFramebuffer(target, get(name)),
    bindTexture: (target, name) => context.bindTexture(target, get(name)),
    bindVertexArray: (name) => context.bindVertexArray(get(name)),
    bufferData: (target, size, address, usage) =>
      context.bufferData(target, heap().subarray(address, address + size), usage),
    deleteProgram: (name) => context.deleteProgram(get(name)),
    framebufferTexture2D: (target, place, kind, name, level) =>
      context.framebufferTexture2D(target, place, kind, get(name), level),
    texImage2D: (target, level, stored, width, height, border, form, type, address) =>
      context.texImage2D(
        target, level, stored, width, height, border, form, type,
        address ? texels(type, address) : null,
      ),
    texSubImage2D: (target, level, x, y, width, height, form, type, address) =>
      context.texSubImage2D(target, level, x, y, width, height, form, type, texels(type, address)),
    uniform1f: (place, x) => context.uniform1f(get(place), x),
    uniform1i: (place, x) => context.uniform1i(get(place), x),
    uniform2i: (place, x, y) => context.uniform2i(get(place), x, y),
    uniform4f: (place, x, y, z, w) => context.uniform4f(get(place), x, y, z, w),
    useProgram: (name) => context.useProgram(get(name)),
  };

  return {
    // The constant or the function that has this name in C.
    find(name) {
      if (name.startsWith("GL_")) return context[name.slice(3)];
      const own = name[2].toLowerCase() + name.slice(3);
      return adapted[own] ?? context[own].bind(context);
    },
    create: (kind) => keep(context[`create${kind}`]()),
    remove(kind, name) {
      context[`delete${kind}`](get(name));
      objects.delete(name);
    },
    // The program, or else the compiler's log.
    link(vertex, fragment) {
      const program = context.createProgram();
      const stages = [[context.VERTEX_SHADER, vertex], [context.FRAGMENT_SHADER, fragment]];
      if (context.isContextLost()) return 0; // all programs are linked again once it is back
      const shaders = stages.map(([kind, source]) => {
        const shader = context.createShader(kind);
        context.shaderSource(shader, source);
        context.compileShader(shader);
        context.attachShader(program, shader);
        return shader;
      });
      context.linkProgram(program);
      let log = "";
      if (!context.getProgramParameter(program, context.LINK_STATUS) && !context.isContextLost()) {
        const logs = shaders.map((shader) => context.getShaderInfoLog(shader));
        log = [...logs, context.getProgramInfoLog(program)].join("\n");
        context.deleteProgram(program);
      }
      shaders.forEach((shader) => context.deleteShader(shader));
      return log || keep(program);
    },
    uniform: (program, name) => keep(context.getUniformLocation(get(program), name)),
    // Called for a new or a restored context, in which no earlier object is valid.
    start() {
      objects.clear();
      // Direct3D and Metal take flat outputs from a triangle's first vertex, and browsers emulate
      // OpenGL's last one slowly. Ours are the same at every vertex.
      const provoking = context.getExtension("WEBGL_provoking_vertex");
      provoking?.provokingVertexWEBGL(provoking.FIRST_VERTEX_CONVENTION_WEBGL);
    },
  };
}
