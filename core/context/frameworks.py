"""The dependencies that shape a whole project, by language and package name."""

_JAVASCRIPT = {
    "@angular/core": "Angular",
    "@nestjs/core": "NestJS",
    "@remix-run/react": "Remix",
    "@sveltejs/kit": "SvelteKit",
    "astro": "Astro",
    "electron": "Electron",
    "expo": "Expo",
    "express": "Express",
    "fastify": "Fastify",
    "hono": "Hono",
    "koa": "Koa",
    "next": "Next.js",
    "nuxt": "Nuxt",
    "react": "React",
    "react-native": "React Native",
    "solid-js": "SolidJS",
    "svelte": "Svelte",
    "tailwindcss": "Tailwind CSS",
    "vue": "Vue",
}

# By group, since a framework comes as many artifacts.
_JVM = {
    "androidx.compose": "Jetpack Compose",
    "com.android": "Android",
    "io.ktor": "Ktor",
    "io.micronaut": "Micronaut",
    "io.quarkus": "Quarkus",
    "org.hibernate": "Hibernate",
    "org.springframework.boot": "Spring Boot",
}
_DOTNET = {
    "Avalonia": "Avalonia",
    "Microsoft.AspNetCore.Components.WebAssembly": "Blazor",
    "Microsoft.EntityFrameworkCore": "Entity Framework Core",
    "Microsoft.Maui": "MAUI",
    "Microsoft.NET.Sdk.Web": "ASP.NET Core",
}

FRAMEWORKS = {
    **dict.fromkeys(("Java", "Kotlin"), _JVM),
    **dict.fromkeys(("C#", "F#", "Visual Basic"), _DOTNET),
    "PHP": {
        "cakephp/cakephp": "CakePHP",
        "drupal/core": "Drupal",
        "drupal/core-recommended": "Drupal",
        "laravel/framework": "Laravel",
        "slim/slim": "Slim",
        "symfony/framework-bundle": "Symfony",
        "yiisoft/yii2": "Yii",
    },
    "Ruby": {"hanami": "Hanami", "rails": "Rails", "railties": "Rails", "sinatra": "Sinatra"},
    "JavaScript": _JAVASCRIPT,
    "TypeScript": _JAVASCRIPT,
    "Python": {
        "celery": "Celery",
        "django": "Django",
        "djangorestframework": "Django REST framework",
        "fastapi": "FastAPI",
        "flask": "Flask",
        "litestar": "Litestar",
        "sqlalchemy": "SQLAlchemy",
        "starlette": "Starlette",
        "streamlit": "Streamlit",
        "tensorflow": "TensorFlow",
        "torch": "PyTorch",
    },
    "Dart": {"flutter": "Flutter", "flutter_bloc": "Bloc", "flutter_riverpod": "Riverpod"},
    "Rust": {
        "actix-web": "Actix Web",
        "axum": "Axum",
        "bevy": "Bevy",
        "leptos": "Leptos",
        "rocket": "Rocket",
        "tauri": "Tauri",
        "tokio": "Tokio",
    },
    "Go": {
        "github.com/gin-gonic/gin": "Gin",
        "github.com/go-chi/chi": "Chi",
        "github.com/gofiber/fiber": "Fiber",
        "github.com/labstack/echo": "Echo",
        "github.com/spf13/cobra": "Cobra",
        "google.golang.org/grpc": "gRPC",
    },
}
